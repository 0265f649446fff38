#include "host/select/select.h"

#include <cblas.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "host/formats/readers.h"
#include "host/select/folder.h"

HP_PRINTF(3) static bool warn(hp_select_result *result, hp_error *error, const char *format, ...) {
    char text[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    hp_text id = hp_strings_add(&result->warning_texts, text, strlen(text));
    return (id != HP_NONE &&
            hp_vec_push(&result->warnings, hp_strings_get(&result->warning_texts, id))) ||
           hp_fail_memory(error);
}

static bool read_file(const char *path, hp_select_result *result, hp_error *error) {
    hp_trace *trace = hp_trace_open(path, error);
    if (!trace)
        return false;
    bool ok = hp_launches_add(&result->launches, trace, error);
    for (size_t i = 0; ok && i < trace->warnings.count; i++)
        ok = warn(result, error, "%s", hp_trace_text(trace, trace->warnings.items[i]));
    hp_trace_close(trace);
    return ok;
}

static bool read_launches(const hp_select_options *options, hp_select_result *result,
                          hp_error *error) {
    for (size_t i = 0; options->folder && i < options->file_count; i++)
        if (!hp_selection_spares(options->folder, options->files[i], error))
            return false;
    for (size_t i = 0; i < options->file_count; i++)
        if (!read_file(options->files[i], result, error))
            return false;
    size_t count = result->launches.names.count;
    if (count == 0)
        return hp_fail(error, "there are no launches to select from");
    size_t untimed = result->launches.columns.items[HP_DURATION_COLUMN].missing;
    return untimed == 0 || untimed == count ||
           warn(result, error, "%zu of %zu launches have no duration, and count as taking no time",
                untimed, count);
}

static bool select_by_pks(hp_select_result *result, hp_error *error) {
    /* Each product is small enough for one core's cache, and waking threads for it costs more
     * than they save. */
    openblas_set_num_threads(1);

    const hp_plan *plan = &result->plan;
    const hp_launch_column *columns = result->launches.columns.items;
    hp_pks_input input = {.launch_count = result->launches.names.count,
                          .features = plan->features.items,
                          .feature_count = plan->features.count,
                          .score = &plan->columns.items[plan->score],
                          .seed = result->seed};
    if (!hp_pks_select(&input, &result->selection, &result->pks, error))
        return false;
    return plan->score == plan->wanted_score || result->pks.bypassed ||
           warn(result, error, "\"%s\" is the same for every launch, so k is chosen on \"%s\"",
                columns[plan->wanted_score].name, columns[plan->score].name);
}

bool hp_select(const hp_select_options *options, hp_select_result *result, hp_error *error) {
    result->seed = options->seed;
    return read_launches(options, result, error) &&
           hp_plan_make(&result->launches, options->score, options->ignore, &result->plan, error) &&
           select_by_pks(result, error) &&
           (!options->folder ||
            hp_selection_save(options->folder, &result->selection, &result->launches, error));
}

void hp_select_result_free(hp_select_result *result) {
    hp_selection_free(&result->selection);
    hp_plan_free(&result->plan);
    hp_launches_free(&result->launches);
    hp_vec_free(&result->warnings);
    hp_strings_free(&result->warning_texts);
}
