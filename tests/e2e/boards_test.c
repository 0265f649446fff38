/* The demo on every emulated board but the Cortex-M3, which qemu_test.c covers. */
#include <string.h>

#include "host/trace/times.h"
#include "tests/support/check.h"
#include "tests/support/demo.h"
#include "tests/support/process.h"

typedef struct {
    const char *name;
    size_t cores;
    size_t clocks;
    double ns_per_instruction;
} board;

static const board AN521 = {"mps2-an521", 2, 2, 64};
static const board NETDUINO = {"netduinoplus2", 1, 1, 8};
static const board MICROBIT = {"microbit", 1, 1, 64};
static const board RISCV64 = {"riscv-virt", 4, 1, 32};
static const board RISCV32 = {"riscv32-virt", 4, 1, 32};

static const test_loaded *run_demo(const board *on, bool virtual_time, const char *answers) {
    (void)test_record_board(on->name, "demo", virtual_time);
    const test_loaded *run = test_check_demo("run.hpc");
    CHECK_TEXT(test_demo_results(run), answers);
    CHECK_INT(run->trace->lanes.count, on->cores);
    CHECK_INT(run->trace->clocks.count, on->clocks);
    for (size_t core = 0; core < on->cores; core++) {
        const char *lane = test_format("core %zu", core);
        CHECK(test_span_count(run, lane, "conv3x3") > 0);
        CHECK_INT(test_span_count(run, lane, "timer interrupt") > 0, on->cores > 1);
    }
    return run;
}

static const char *table(void) {
    return HILPROF(0, "export", "run.hpc", "--to", "csv", "-o", "-").out;
}

/* The loop's length is known, so this fails if the counter's declared rate is not its true one. */
static void check_rate(const board *on) {
    const test_loaded *run = test_record_board(on->name, "known_loop", true);
    const double marker_instructions = 400;
    const hp_span *span = test_span(run, NULL, "2000000 instructions", 4);
    CHECK_NEAR((double)hp_span_place(run->trace, span).duration_ns / on->ns_per_instruction,
               2000000, marker_instructions);
}

static void check_board(const board *on) {
    HILPROF(0, "record", "board:native", "-o", "native.hpc");
    const char *answers = test_demo_results(test_load("native.hpc"));
    /* There is a bound only if every core's clock answered probes. */
    CHECK(hp_trace_bound_ns(run_demo(on, false, answers)->trace) != HP_NO_TIME);

    (void)run_demo(on, true, answers);
    const char *first = table();
    (void)run_demo(on, true, answers);
    CHECK(strcmp(table(), first) == 0);
    check_rate(on);
}

static void two_cortex_m33_cores_run_the_demo_on_a_clock_each(void) {
    check_board(&AN521);
}

static void an_stm32f405_runs_the_demo(void) {
    check_board(&NETDUINO);
}

static void a_cortex_m0_runs_the_demo_in_16_kib(void) {
    check_board(&MICROBIT);
}

static void four_64_bit_harts_run_the_demo(void) {
    check_board(&RISCV64);
}

static void four_32_bit_harts_run_the_demo(void) {
    check_board(&RISCV32);
}

TEST_MAIN(TEST(two_cortex_m33_cores_run_the_demo_on_a_clock_each), TEST(an_stm32f405_runs_the_demo),
          TEST(a_cortex_m0_runs_the_demo_in_16_kib), TEST(four_64_bit_harts_run_the_demo),
          TEST(four_32_bit_harts_run_the_demo))
