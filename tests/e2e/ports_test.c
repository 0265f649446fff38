/* Each port's masking, barriers and counters. In virtual time an interrupt can come between any two
 * instructions; live, the cores really run at once. */
#include "host/trace/times.h"
#include "tests/support/check.h"
#include "tests/support/demo.h"
#include "tests/support/interrupts.h"

static void handlers_and_threads_share_a_lane_on_a_cortex_m0(void) {
    test_check_interrupts("microbit", 1, true);
}

static void handlers_and_threads_share_a_lane_on_each_cortex_m33(void) {
    test_check_interrupts("mps2-an521", 2, true);
    test_check_interrupts("mps2-an521", 2, false);
}

static void handlers_and_threads_share_a_lane_on_each_hart(void) {
    test_check_interrupts("riscv-virt", 4, true);
    test_check_interrupts("riscv-virt", 4, false);
    test_check_interrupts("riscv32-virt", 4, true);
    test_check_interrupts("riscv32-virt", 4, false);
}

static void mtime_and_mcycle_agree_across_their_32_bit_wraps(void) {
    const char *const boards[] = {"riscv-virt", "riscv32-virt"};
    for (size_t i = 0; i < HP_COUNT(boards); i++) {
        const test_loaded *run = test_record_board(boards[i], "riscv_counters", true);
        hp_span_times mtime = hp_span_place(run->trace, test_span(run, "main", "sleep", 0));
        hp_span_times mcycle = hp_span_place(run->trace, test_span(run, "mcycle", "sleep", 0));
        CHECK_NEAR(mtime.duration_ns, 450e9, 0.1e9);
        CHECK_NEAR(mcycle.duration_ns, mtime.duration_ns, 10e3);
    }
}

TEST_MAIN(TEST(handlers_and_threads_share_a_lane_on_a_cortex_m0),
          TEST(handlers_and_threads_share_a_lane_on_each_cortex_m33),
          TEST(handlers_and_threads_share_a_lane_on_each_hart),
          TEST(mtime_and_mcycle_agree_across_their_32_bit_wraps))
