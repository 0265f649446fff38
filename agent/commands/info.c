#include "agent/commands/commands.h"
#include "host/formats/readers.h"
#include "host/report/overview.h"

static bool print(const hp_trace *trace, bool as_json, hp_error *error) {
    hp_output *output = hp_output_open("-", error);
    if (!output)
        return false;
    hp_overview_write(trace, as_json, output);
    return hp_output_close(output, true, error);
}

static bool run(const hp_arguments *arguments, hp_error *error) {
    hp_trace *trace = hp_trace_open(arguments->operands[0], error);
    bool ok = trace && hp_trace_scan(trace, NULL, error) &&
              print(trace, hp_argument(arguments, "json") != NULL, error);
    if (ok)
        hp_say_warnings(trace);
    hp_trace_close(trace);
    return ok;
}

const hp_command hp_info_command = {
    .name = "info",
    .usage = "FILE [--json]",
    .summary = "Show what a file holds, what was lost, and how well its clocks are aligned",
    .example = "hilprof info run.hpc",
    .options = {{"json", 0, NULL, "print JSON"}},
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
