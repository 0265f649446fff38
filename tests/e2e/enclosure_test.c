/* A host zone that waits for a device's kernel must enclose it on the timeline. */
#include "host/trace/times.h"
#include "tests/firmware/served.h"
#include "tests/support/check.h"
#include "tests/support/demo.h"
#include "tests/support/files.h"
#include "tests/support/process.h"

/* Runs the emulator so that the host program can write to its UART too, and hear all it sends. */
static const char SHARE_THE_UART[] = "exec 3<&0 4<>to_board 5<>from_board\n"
                                     "cat <&3 >to_board &\n"
                                     "\"$@\" <to_board | tee from_board\n";

static const test_loaded *record_calls(const char *board) {
    test_write("share.sh", SHARE_THE_UART);
    test_write("shared.ini",
               test_format("[board]\nqemu = sh share.sh %s\n", test_need_emulator(board)));
    RUN(0, "mkfifo", "to_board", "from_board");
    HILPROF(0, "record", "board:shared.ini", "--elf",
            test_format(TEST_BUILD_DIR "/boards/%s/served.elf", board), "-o", "run.hpc", "--",
            (TEST_BUILD_DIR "/tests/firmware/caller"), "to_board", "from_board");
    return test_load("run.hpc");
}

static void check_order(const test_loaded *run, const hp_span *first, int64_t first_ticks,
                        const hp_span *second, int64_t second_ticks) {
    hp_placement earlier = hp_trace_place(run->trace, first->clock, first_ticks);
    hp_placement later = hp_trace_place(run->trace, second->clock, second_ticks);
    CHECK(earlier.bound_ns != HP_NO_TIME && later.bound_ns != HP_NO_TIME);
    CHECK(earlier.host_ns <= later.host_ns + earlier.bound_ns + later.bound_ns);
}

static void check_board(const char *board) {
    const test_loaded *run = record_calls(board);
    CHECK_INT(test_span_count(run, NULL, "call"), SERVED_RUNS);
    CHECK_INT(test_span_count(run, NULL, "served"), SERVED_RUNS);
    for (size_t i = 0; i < SERVED_RUNS; i++) {
        const hp_span *kernel = test_span(run, NULL, "served", i);
        const hp_span *zone =
            test_span(run, NULL, "call", (size_t)test_attribute(run, kernel, "request"));
        check_order(run, zone, zone->start, kernel, kernel->start);
        check_order(run, kernel, kernel->end, zone, zone->end);
    }
}

static void zones_enclose_kernels_on_mps2_an385(void) {
    check_board("mps2-an385");
}

static void zones_enclose_kernels_on_both_cores_of_mps2_an521(void) {
    check_board("mps2-an521");
}

static void zones_enclose_kernels_on_netduinoplus2(void) {
    check_board("netduinoplus2");
}

static void zones_enclose_kernels_on_microbit(void) {
    check_board("microbit");
}

static void zones_enclose_kernels_on_every_64_bit_hart(void) {
    check_board("riscv-virt");
}

static void zones_enclose_kernels_on_every_32_bit_hart(void) {
    check_board("riscv32-virt");
}

TEST_MAIN(TEST(zones_enclose_kernels_on_mps2_an385),
          TEST(zones_enclose_kernels_on_both_cores_of_mps2_an521),
          TEST(zones_enclose_kernels_on_netduinoplus2), TEST(zones_enclose_kernels_on_microbit),
          TEST(zones_enclose_kernels_on_every_64_bit_hart),
          TEST(zones_enclose_kernels_on_every_32_bit_hart))
