/* What a host program's marker costs, beside an LTTng-UST tracepoint. Both really record: every run
 * is read back, and must hold every event. */
#include <stdlib.h>

#include "tests/bench/host/tracer.h"
#include "tests/support/bench.h"
#include "tests/support/check.h"
#include "tests/support/files.h"
#include "tests/support/json.h"
#include "tests/support/process.h"

#define TIMED_HILPROF (TEST_BUILD_DIR "/tests/programs/bench/timed_hilprof")
#define TIMED_LTTNG (TEST_BUILD_DIR "/tests/programs/bench/timed_lttng")

enum {
    ROUNDS = 5
};

typedef enum {
    LTTNG,
    RECORDED,
    IN_A_SECTION,
    NAMED_AT_RUN_TIME,
    ALONE,
    OFF,
    RIVALS,
} rival;

static double ns[RIVALS][FIGURES][ROUNDS];

/* Returns what follows the figures. */
static const char *keep(rival who, int round, char *text) {
    for (figure i = 0; i < FIGURES; i++) {
        ns[who][i][round] = strtod(text, &text);
        CHECK(ns[who][i][round] > 0);
    }
    return text;
}

static void check_capture(void) {
    yajl_val info = test_json(HILPROF(0, "info", "run.hpc", "--json").out);
    CHECK_INT(test_json_int(info, "zones"), ALL_MARKERS / 2);
    CHECK_INT(test_json_int(info, "lost_events"), 0);
}

static void record(rival who, int round, const char *way) {
    keep(who, round, HILPROF(0, "record", "-o", "run.hpc", "--", TIMED_HILPROF, way).out);
    check_capture();
}

static void run_round(int round) {
    test_result peer = RUN(0, "sh", (TEST_SOURCE_DIR "/tests/bench/host/lttng.sh"), TIMED_LTTNG);
    CHECK_INT(strtol(keep(LTTNG, round, peer.out), NULL, 10), ALL_MARKERS);
    record(RECORDED, round, "");
    record(IN_A_SECTION, round, "section");
    record(NAMED_AT_RUN_TIME, round, "named");
    keep(ALONE, round, RUN(0, "env", "HILPROF_CAPTURE=run.hpc", TIMED_HILPROF).out);
    check_capture();
    keep(OFF, round, RUN(0, "env", "HILPROF_CAPTURE=", TIMED_HILPROF).out);
}

static int by_value(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median_ns(rival who, figure which) {
    qsort(ns[who][which], ROUNDS, sizeof(double), by_value);
    return ns[who][which][ROUNDS / 2];
}

static void compare(const char *name, rival who, figure which, bench_goal goal) {
    double own_ns = median_ns(who, which);
    double peer_ns = median_ns(LTTNG, which);
    bench_figure(name, own_ns / peer_ns, "x LTTng", goal, 0.25,
                 test_format("%.1f ns; LTTng-UST %.1f ns", own_ns, peer_ns));
}

static void report(const char *title, rival who) {
    bench_heading(title);
    compare("in bursts, wall time", who, BURST_WALL, BENCH_AT_MOST);
    compare("flat out, the thread's CPU time", who, STREAM_THREAD_CPU, BENCH_AT_MOST);
    compare("flat out, the process's CPU time", who, STREAM_PROCESS_CPU, BENCH_NO_TARGET);
    compare("flat out, wall time", who, STREAM_WALL, BENCH_NO_TARGET);
}

int main(void) {
    bench_enter_scratch();
    if (!test_exists(TIMED_LTTNG))
        FAIL("LTTng-UST was missing when this was configured; install liblttng-ust-dev");
    for (int round = 0; round < ROUNDS; round++)
        run_round(round);
    report("A host marker under `record`", RECORDED);
    compare("in a section, in bursts", IN_A_SECTION, BURST_WALL, BENCH_NO_TARGET);
    compare("named at run time, in bursts", NAMED_AT_RUN_TIME, BURST_WALL, BENCH_NO_TARGET);
    report("A host marker with HILPROF_CAPTURE", ALONE);
    bench_heading("A host marker that is not recorded");
    bench_figure("in bursts, wall time", median_ns(OFF, BURST_WALL), "ns", BENCH_NO_TARGET, 0,
                 NULL);
    return bench_status();
}
