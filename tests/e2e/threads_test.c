/* Markers and the pump on real threads. These also run under ThreadSanitizer. */
#include "tests/support/check.h"
#include "tests/support/demo.h"
#include "tests/support/process.h"

static void the_native_demo_runs_kernels_on_every_thread(void) {
    HILPROF(0, "record", "board:native", "-o", "run.hpc");
    const test_loaded *run = test_check_demo("run.hpc");
    CHECK_INT(run->trace->lanes.count, 3);
    for (size_t i = 0; i < 3; i++)
        CHECK(test_span_count(run, test_format("core %zu", i), "conv3x3") > 0);
}

static void racing_threads_balance_exactly_and_blocking_ones_lose_nothing(void) {
    const int64_t runs = 20000;
    HILPROF(0, "record", "board:native", "--elf", FIRMWARE("native", "threads"), "-o", "run.hpc");
    const test_loaded *run = test_load("run.hpc");
    CHECK_INT(run->trace->lanes.count, 5);
    for (size_t i = 1; i < 5; i++) {
        const hp_trace_lane *lane = &run->trace->lanes.items[i];
        CHECK_INT(lane->events + lane->lost_events, 3 * runs);
        CHECK_INT(lane->lost_events > 0, i % 2 == 0);
    }
    int64_t sum = 0;
    for (size_t i = 0; i < run->spans.count; i++)
        if (run->spans.items[i].func == 0)
            sum += test_attribute(run, &run->spans.items[i], "run");
    CHECK_INT(sum, runs * (runs - 1));
}

TEST_MAIN(TEST(the_native_demo_runs_kernels_on_every_thread),
          TEST(racing_threads_balance_exactly_and_blocking_ones_lose_nothing))
