#include <cblas.h>

#include "agent/commands/commands.h"
#include "host/formats/readers.h"
#include "host/select/folder.h"
#include "host/select/summary.h"

static bool read_launches(const hp_arguments *arguments, hp_launches *launches, hp_error *error) {
    for (size_t i = 0; i < arguments->operand_count; i++) {
        hp_trace *trace = hp_trace_open(arguments->operands[i], error);
        if (!trace)
            return false;
        bool ok = hp_launches_add(launches, trace, error);
        if (ok)
            hp_say_warnings(trace);
        hp_trace_close(trace);
        if (!ok)
            return false;
    }
    return launches->names.count > 0 || hp_fail(error, "there are no launches to select from");
}

static void say_doubts(const hp_selection_summary *summary) {
    const hp_launch_column *columns = summary->launches->columns.items;
    const hp_plan *plan = summary->plan;
    size_t untimed = columns[HP_DURATION_COLUMN].missing;
    if (untimed > 0 && untimed < summary->launches->names.count)
        hp_say("warning: %zu of %zu launches have no duration, and count as taking no time",
               untimed, summary->launches->names.count);
    if (plan->score != plan->wanted_score && !summary->details->bypassed)
        hp_say("warning: \"%s\" is the same for every launch, so k is chosen on \"%s\"",
               columns[plan->wanted_score].name, columns[plan->score].name);
}

static bool report(const hp_selection_summary *summary, bool as_json, hp_error *error) {
    say_doubts(summary);
    hp_output *output = hp_output_open("-", error);
    if (!output)
        return false;
    if (as_json)
        hp_selection_write_json(summary, output);
    else
        hp_selection_print(summary, output);
    return hp_output_close(output, true, error);
}

static bool select_from(const hp_launches *launches, const hp_plan *plan, uint64_t seed,
                        const hp_arguments *arguments, hp_error *error) {
    hp_pks_input input = {.launch_count = launches->names.count,
                          .features = plan->features.items,
                          .feature_count = plan->features.count,
                          .score = &plan->columns.items[plan->score],
                          .seed = seed};
    hp_selection selection;
    hp_pks_details details;
    hp_selection_summary summary = {launches, plan, &selection, &details, seed};
    bool ok = hp_pks_select(&input, &selection, &details, error) &&
              hp_selection_save(hp_argument(arguments, "output"), &selection, launches, error) &&
              report(&summary, hp_argument(arguments, "json") != NULL, error);
    hp_selection_free(&selection);
    return ok;
}

static bool check_output(const hp_arguments *arguments, hp_error *error) {
    const char *folder = hp_argument(arguments, "output");
    if (!folder)
        return hp_fail(error, "select needs -o DIR, the folder for kernels.csv and clusters.csv");
    for (size_t i = 0; i < arguments->operand_count; i++)
        if (!hp_selection_spares(folder, arguments->operands[i], error))
            return false;
    return true;
}

static bool run(const hp_arguments *arguments, hp_error *error) {
    /* Each product is small enough for one core's cache, and waking threads for it costs more
     * than they save. */
    openblas_set_num_threads(1);

    uint64_t seed = 0;
    hp_launches launches = {0};
    hp_plan plan = {0};
    bool ok = hp_argument_integer(arguments, "seed", 0, UINT64_MAX, &seed, error) &&
              check_output(arguments, error) && read_launches(arguments, &launches, error) &&
              hp_plan_make(&launches, hp_argument(arguments, "score"),
                           hp_argument(arguments, "ignore"), &plan, error) &&
              select_from(&launches, &plan, seed, arguments, error);
    hp_plan_free(&plan);
    hp_launches_free(&launches);
    return ok;
}

const hp_command hp_select_command = {
    .name = "select",
    .usage = "FILE... -o DIR [--score COLUMN] [--ignore COLUMNS] [--seed N] [--json]",
    .summary = "Pick a few kernel launches that stand for the whole run",
    .details = "Clusters the launches by their duration and counters (Principal Kernel Selection)\n"
               "and prints one launch per cluster, the speed-up from simulating only those, and\n"
               "how far each column's projected total is from the true one. Several files are\n"
               "one run, in the order given. A missing value counts as 0. The score column is by\n"
               "default lts__t_sectors_op_write.sum if there is one, else duration_ns.",
    .example = "hilprof select run.hpc -o selection",
    .options =
        {
            {"output", 'o', "DIR", "the folder for kernels.csv and clusters.csv"},
            {"score", 0, "COLUMN", "choose the number of clusters by the error on this column"},
            {"ignore", 0, "COLUMNS", "do not cluster on these, separated by commas"},
            {"seed", 0, "N", "the same seed gives the same selection (default: 0)"},
            {"json", 0, NULL, "print JSON"},
        },
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .run = run,
};
