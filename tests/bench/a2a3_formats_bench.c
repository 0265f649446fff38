/* Writes and reads a million tasks as an a2a3 capture, and draws their arrows. Each job runs in a
 * process of its own, so that its peak memory is its own. */
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#include <yajl/yajl_parse.h>

#include "host/base/scratch.h"
#include "host/formats/a2a3/a2a3.h"
#include "host/formats/readers.h"
#include "tests/support/bench.h"
#include "tests/support/check.h"

enum {
    TASKS = 1000000,
    CORES = 24,
    SCHEDULER = CORES,
    ORCHESTRATOR,
};

static hp_error error;

static bool emit_timed(hp_trace *trace, hp_span span, uint64_t task, int64_t start, int64_t ticks,
                       hp_error *scan_error) {
    span.task = task;
    span.start = start;
    span.duration = ticks;
    span.end = start + ticks;
    return hp_trace_emit_span(trace, &span, scan_error);
}

/* Each task has an envelope, one run and an edge from the task before it on its core, and four
 * share a dispatch phase. */
static bool generate(hp_trace *trace, hp_error *scan_error) {
    hp_trace_find_clock(trace, hp_trace_find_device(trace, "chip", scan_error), 50000000,
                        scan_error);
    for (int core = 0; core < CORES; core++)
        hp_trace_find_lane(trace, 0, test_format("AIC_%d", core), scan_error);
    hp_trace_find_lane(trace, 0, "Sched_0", scan_error);
    hp_trace_find_lane(trace, 0, "Orch_1", scan_error);
    hp_span run = hp_span_make(HP_SPAN_KERNEL, 0, 0, hp_trace_intern(trace, "gemm", scan_error));
    hp_span submit =
        hp_span_make(HP_SPAN_SUBMIT, ORCHESTRATOR, 0, hp_trace_intern(trace, "submit", scan_error));
    hp_span phase =
        hp_span_make(HP_SPAN_PHASE, SCHEDULER, 0, hp_trace_intern(trace, "dispatch", scan_error));
    run.func = 0;
    run.dispatch_lane = SCHEDULER;
    bool ok = true;
    for (uint64_t task = 0; ok && task < TASKS; task++) {
        int64_t now = 75000000000 + (int64_t)task * 100;
        run.lane = (uint32_t)(task % CORES);
        trace->lanes.items[run.lane].owner = SCHEDULER;
        run.token = (uint32_t)(task / CORES + 1);
        run.dispatch = now + 50;
        run.finish = now + 2000;
        hp_trace_task described = {task, 0, 1, 0, {0, HP_NONE, HP_NONE}, {run.name}};
        ok = hp_trace_emit_task(trace, &described, scan_error) &&
             emit_timed(trace, submit, task, now, 14, scan_error) &&
             emit_timed(trace, run, task, now + 86, 1800, scan_error) &&
             (task % 4 > 0 ||
              emit_timed(trace, phase, HP_TRACE_NO_TASK, now + 40, 350, scan_error)) &&
             (task < CORES ||
              hp_trace_emit_edge(trace, &(hp_trace_edge){task - CORES, task, 0}, scan_error));
    }
    return ok;
}

static bool generate_without_edges(hp_trace *trace, hp_error *scan_error) {
    hp_visitor visitor = *trace->visitor;
    visitor.edge = NULL;
    trace->visitor = &visitor;
    bool ok = generate(trace, scan_error);
    trace->visitor = NULL;
    trace->counts.edges = 0;
    return ok;
}

static bool write_generated(const hp_writer *writer, const char *path, bool has_arrows) {
    static const hp_reader readers[] = {{.name = "generated", .scan = generate_without_edges},
                                        {.name = "generated", .scan = generate}};
    hp_input *input = hp_input_open("/dev/null", &error);
    hp_trace *trace = input ? hp_trace_create(&readers[has_arrows], input, &error) : NULL;
    if (!trace)
        return false;
    /* Below level 2, the same bars get no arrows. */
    trace->level = has_arrows ? 3 : 1;
    return writer->write(trace, path, &error);
}

static bool write_capture(void) {
    return write_generated(&hp_a2a3_writer, ".", true);
}

static bool write_bars(void) {
    return write_generated(&hp_chrome_writer, "chrome.json", false);
}

static bool write_bars_and_arrows(void) {
    return write_generated(&hp_chrome_writer, "chrome.json", true);
}

static bool read_capture(void) {
    hp_trace *trace = hp_trace_open(".", &error);
    return trace && hp_trace_scan(trace, NULL, &error) && trace->counts.tasks == TASKS;
}

static bool check_syntax_of(const char *path) {
    static unsigned char chunk[1 << 16];
    FILE *file = fopen(path, "r");
    yajl_handle parser = yajl_alloc(NULL, NULL, NULL);
    bool ok = file && parser;
    for (size_t size = 1; ok && size > 0;) {
        size = fread(chunk, 1, sizeof chunk, file);
        ok = yajl_parse(parser, chunk, size) == yajl_status_ok;
    }
    return file && fclose(file) == 0 && ok;
}

static bool check_syntax(void) {
    return check_syntax_of("chip_swimlane_records.json") && check_syntax_of("deps.json");
}

typedef struct {
    double cpu_s;
    double peak_mib;
} cost;

static cost measure(bool (*job)(void)) {
    pid_t child = fork();
    if (child == 0)
        _exit(job() || (fprintf(stderr, "%s\n", error.message), false) ? 0 : 1);
    int status = 1;
    struct rusage usage;
    if (child < 0 || wait4(child, &status, 0, &usage) != child || status != 0)
        exit(2);
    return (cost){(double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                      (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6,
                  (double)usage.ru_maxrss / 1024};
}

static double take_mib(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && unlink(path) == 0 ? (double)status.st_size / (1 << 20) : 0;
}

static void show(const char *name, double value, const char *unit, const char *peer,
                 double peer_value) {
    bench_figure(name, value, unit, BENCH_NO_TARGET, 0,
                 peer ? test_format("%s %.3g", peer, peer_value) : NULL);
}

int main(void) {
    char *folder = test_format("%s/hilprof-a2a3-XXXXXX", hp_scratch_folder());
    if (!mkdtemp(folder) || chdir(folder) != 0)
        return 2;
    bench_heading("a2a3 formats and arrows: a million tasks at level 3, with an edge each");
    cost written = measure(write_capture);
    cost read = measure(read_capture);
    cost peer = measure(check_syntax);
    show("write a2a3, CPU", written.cpu_s, "s", NULL, 0);
    show("write a2a3, memory", written.peak_mib, "MiB", NULL, 0);
    show("read a2a3, CPU", read.cpu_s, "s", "yajl's syntax check", peer.cpu_s);
    show("read a2a3, memory", read.peak_mib, "MiB", NULL, 0);
    show("a2a3 files",
         take_mib("chip_swimlane_records.json") + take_mib("deps.json") + take_mib("name_map.json"),
         "MiB", NULL, 0);
    cost bars = measure(write_bars);
    double bars_mib = take_mib("chrome.json");
    cost arrows = measure(write_bars_and_arrows);
    show("chrome with arrows, CPU", arrows.cpu_s, "s", "without", bars.cpu_s);
    show("chrome with arrows, memory", arrows.peak_mib, "MiB", "without", bars.peak_mib);
    show("chrome with arrows, file", take_mib("chrome.json"), "MiB", "without", bars_mib);
    return rmdir(folder) == 0 ? bench_status() : 2;
}
