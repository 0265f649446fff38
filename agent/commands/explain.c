#include "agent/commands/commands.h"
#include "host/formats/readers.h"
#include "host/report/explain_tables.h"
#include "host/trace/provenance.h"

static bool print(const hp_trace *trace, const hp_explanation *explanation, bool as_json,
                  hp_error *error) {
    hp_verdict verdict;
    hp_output *output =
        hp_verdict_make(trace, explanation, &verdict, error) ? hp_output_open("-", error) : NULL;
    if (output)
        hp_explanation_write(trace, explanation, &verdict, as_json, output);
    hp_verdict_free(&verdict);
    return output && hp_output_close(output, true, error);
}

static bool run(const hp_arguments *arguments, hp_error *error) {
    hp_explanation explanation = {0};
    hp_trace *trace = hp_trace_open(arguments->operands[0], error);
    bool ok = trace && hp_explain(trace, &explanation, error) && hp_provenance_warn(trace, error) &&
              print(trace, &explanation, hp_argument(arguments, "json") != NULL, error);
    if (ok)
        hp_say_warnings(trace);
    hp_explanation_free(&explanation);
    hp_trace_close(trace);
    return ok;
}

const hp_command hp_explain_command = {
    .name = "explain",
    .usage = "FILE [--json]",
    .summary = "Say what limits a run: critical path, scheduler overhead, slowest submits",
    .details = "Opens with a verdict in plain words. The tables after it show the path that the\n"
               "run waited on, whose compute and stalls add up to the time from the first\n"
               "kernel's start to the last one's end. Level 2 adds dependencies and delays, and\n"
               "level 3 adds submits.",
    .example = "hilprof explain run.hpc",
    .options = {{"json", 0, NULL, "print JSON, with whole paths and times in nanoseconds"}},
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
