#include "host/analysis/stats.h"

#include <inttypes.h>

#include "agent/commands/commands.h"
#include "host/base/grid.h"
#include "host/formats/readers.h"
#include "host/trace/provenance.h"

static const char *const groupings[] = {"kernel", "shape", "lane"};

/* Scripts rely on the order of the keys. People read kind, shape, device and share best near the
 * name, so those appear twice: once with a heading, and once with a key. */
static const hp_grid_column columns[] = {
    {NULL, "Device", HP_UNIT_NONE},        {"name", "Name", HP_UNIT_NONE},
    {NULL, "Shape", HP_UNIT_NONE},         {NULL, "Kind", HP_UNIT_NONE},
    {"count", "Count", HP_UNIT_NONE},      {NULL, "Cut", HP_UNIT_NONE},
    {"total_ns", "Total", HP_UNIT_NS},     {NULL, "Share", HP_UNIT_PERCENT},
    {"mean_ns", "Mean", HP_UNIT_NS},       {"min_ns", "Min", HP_UNIT_NS},
    {"p50_ns", "p50", HP_UNIT_NS},         {"p90_ns", "p90", HP_UNIT_NS},
    {"p99_ns", "p99", HP_UNIT_NS},         {"max_ns", "Max", HP_UNIT_NS},
    {"latency_ns", "Latency", HP_UNIT_NS}, {"head_ns", "Head", HP_UNIT_NS},
    {"tail_ns", "Tail", HP_UNIT_NS},       {"kind", NULL, HP_UNIT_NONE},
    {"shape", NULL, HP_UNIT_NONE},         {"device", NULL, HP_UNIT_NONE},
    {"cut", NULL, HP_UNIT_NONE},           {"origin", NULL, HP_UNIT_NONE},
};

typedef struct {
    hp_stats_options options;
    const char *kind; /* as the user gave it */
    bool all_kinds;
    bool csv;
    bool json;
} stats_request;

static bool parse(const hp_arguments *arguments, stats_request *request, hp_error *error) {
    const char *by = hp_argument(arguments, "by");
    const char *kind = hp_argument(arguments, "kind");
    *request = (stats_request){
        .kind = kind ? kind : hp_span_kind_name(HP_SPAN_KERNEL),
        .all_kinds = kind && strcmp(kind, "all") == 0,
        .csv = hp_argument(arguments, "csv") != NULL,
        .json = hp_argument(arguments, "json") != NULL,
    };
    hp_stats_options *options = &request->options;
    while (by && strcmp(by, groupings[options->by]) != 0)
        if (++options->by == HP_COUNT(groupings))
            return hp_fail(error, "--by is \"%s\", expected kernel, shape or lane", by);
    bool known = false;
    for (hp_span_kind i = 0; i < HP_COUNT(options->kinds); i++) {
        options->kinds[i] = request->all_kinds || strcmp(request->kind, hp_span_kind_name(i)) == 0;
        known |= options->kinds[i];
    }
    if (!known)
        return hp_fail(error, "--kind is \"%s\", expected kernel, zone, submit, phase or all",
                       request->kind);
    return !(request->csv && request->json) || hp_fail(error, "give --csv or --json, not both");
}

static void add_row(hp_grid *grid, const hp_trace *trace, const hp_stats_row *row, bool all_kinds) {
    const char *kind = hp_span_kind_name(row->kind);
    const char *shape = hp_trace_text(trace, row->shape);
    const char *device = "";
    if (row->lane != HP_NONE)
        device =
            hp_trace_text(trace, trace->devices.items[trace->lanes.items[row->lane].device].name);
    hp_grid_optional_text(grid, trace->devices.count > 1 ? device : "");
    hp_grid_text(grid, hp_trace_text(trace, row->name));
    hp_grid_optional_text(grid, shape);
    hp_grid_optional_text(grid, all_kinds ? kind : "");
    hp_grid_integer(grid, (int64_t)row->count);
    hp_grid_integer(grid, row->cut > 0 ? (int64_t)row->cut : INT64_MIN);
    hp_grid_integer(grid, row->total_ns);
    hp_grid_real(grid, 100 * row->share);
    const int64_t times_ns[] = {row->mean_ns,    row->min_ns,  row->p50_ns,
                                row->p90_ns,     row->p99_ns,  row->max_ns,
                                row->latency_ns, row->head_ns, row->tail_ns};
    for (size_t i = 0; i < HP_COUNT(times_ns); i++)
        hp_grid_integer(grid, times_ns[i]);
    hp_grid_text(grid, kind);
    hp_grid_optional_text(grid, shape);
    hp_grid_optional_text(grid, device);
    hp_grid_integer(grid, (int64_t)row->cut);
    hp_grid_text(grid, hp_origin_name(trace->origin));
}

static void print_totals(const hp_trace *trace, const stats_request *request, const hp_stats *stats,
                         hp_output *output) {
    static const char *const nouns[] = {"kernel run", "zone", "submit", "phase"};
    for (size_t kind = 0; kind < HP_COUNT(nouns); kind++) {
        uint64_t count = trace->counts.spans[kind];
        if (!request->options.kinds[kind] || (count == 0 && request->all_kinds))
            continue;
        hp_output_format(output, "%" PRIu64 " %s%s", count, nouns[kind], count == 1 ? "" : "s");
        if (stats->total_ns[kind] != HP_NO_TIME)
            hp_output_format(output, ", %s in all",
                             hp_readable((double)stats->total_ns[kind], HP_UNIT_NS).text);
        hp_output_char(output, '\n');
    }
}

static void print_text(const hp_trace *trace, const stats_request *request, const hp_stats *stats,
                       const hp_grid *grid, hp_output *output) {
    const char *label = hp_provenance_label(trace);
    if (label)
        hp_output_format(output, "Not measured on hardware: %s.\n\n", label);
    if (stats->rows.count == 0) {
        hp_output_format(output, "No %s%sspans; `hilprof info` shows what the file holds.\n",
                         request->all_kinds ? "" : request->kind, request->all_kinds ? "" : " ");
        return;
    }
    hp_grid_print(grid, output);
    hp_output_char(output, '\n');
    print_totals(trace, request, stats, output);
}

static void print_json(const hp_trace *trace, const stats_request *request, const hp_grid *grid,
                       hp_output *output) {
    hp_json_out json = hp_json_out_begin(output, 2);
    hp_provenance_write(trace, &json);
    hp_json_out_text(&json, "by", groupings[request->options.by]);
    hp_grid_write_json(grid, &json, "rows");
    hp_json_out_end(&json);
}

static bool print(const hp_trace *trace, const stats_request *request, const hp_stats *stats,
                  hp_error *error) {
    hp_output *output = hp_output_open("-", error);
    if (!output)
        return false;
    hp_grid grid = {.columns = columns, .column_count = HP_COUNT(columns)};
    for (size_t i = 0; i < stats->rows.count; i++)
        add_row(&grid, trace, &stats->rows.items[i], request->all_kinds);
    if (request->csv)
        hp_grid_write_csv(&grid, output);
    else if (request->json)
        print_json(trace, request, &grid, output);
    else
        print_text(trace, request, stats, &grid, output);
    hp_grid_free(&grid);
    return hp_output_close(output, true, error);
}

static bool run(const hp_arguments *arguments, hp_error *error) {
    stats_request request;
    if (!parse(arguments, &request, error))
        return false;
    hp_stats stats = {0};
    hp_trace *trace = hp_trace_open(arguments->operands[0], error);
    bool ok = trace && hp_stats_gather(trace, &request.options, &stats, error) &&
              hp_provenance_warn(trace, error) && print(trace, &request, &stats, error);
    if (ok)
        hp_say_warnings(trace);
    hp_stats_free(&stats);
    hp_trace_close(trace);
    return ok;
}

const hp_command hp_stats_command = {
    .name = "stats",
    .usage = "FILE [--by kernel|shape|lane] [--kind KIND] [--csv | --json]",
    .summary = "Show the time spent in each kernel",
    .details = "Percentiles are exact (nearest rank). Latency is finish - dispatch, head is\n"
               "start - dispatch and tail is finish - end, each as a mean. A cut span, whose\n"
               "start or end was lost, is counted under Cut and is in no other figure.",
    .example = "hilprof stats run.hpc --by shape",
    .options = {{"by", 0, "GROUP", "a row for each kernel (default), kernel and shape, or lane"},
                {"kind", 0, "KIND", "kernel (default), zone, submit, phase or all"},
                {"csv", 0, NULL, "print CSV, with times in nanoseconds"},
                {"json", 0, NULL, "print JSON, with times in nanoseconds"}},
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
