/* The flight recorder of firmware that crashes in QEMU, read after the reset and through gdb. */
#include "tests/support/check.h"
#include "tests/support/demo.h"
#include "tests/support/process.h"

#define CRASH FIRMWARE("mps2-an385", "crash.elf")

static void check_last_moments(const char *path) {
    const test_loaded *run = test_load(path);
    size_t count = test_span_count(run, "main", "step");
    CHECK(count > 80 && count < 128);
    for (size_t i = 0; i < count; i++)
        CHECK_INT(test_attribute(run, test_span(run, "main", "step", i), "run"), 1000 - count + i);
    const hp_span *last = &run->spans.items[run->spans.count - 1];
    CHECK_TEXT(TEXT_OF(run, last->name), "doomed");
    CHECK(last->cut && last->end == HP_NO_TIME);
    CHECK_TEXT(TEXT_OF(run, run->trace->devices.items[0].name), "mps2-an385");
}

static void the_last_run_is_recorded_after_a_warm_reset(void) {
    test_need_board("mps2-an385", "qemu-system-arm");
    CHECK_CONTAINS(HILPROF(0, "record", "board:mps2-an385", "--elf", CRASH).err,
                   "from before the device's reset");
    check_last_moments("run.hpc");
}

static void a_dump_saved_by_gdb_gives_the_same_events(void) {
    test_need_board("mps2-an385", "qemu-system-arm");
    test_need("gdb-multiarch");
    const char *target =
        "target remote | exec qemu-system-arm -M mps2-an385 -nic none -display none "
        "-monitor none -serial null -kernel crash.elf -S -gdb stdio";
    RUN(0, "cp", CRASH, "crash.elf");
    RUN(0, "gdb-multiarch", "-nx", "-batch", "crash.elf", "-ex", "set remotetimeout 120", "-ex",
        target, "-ex", "break crash", "-ex", "continue", "-ex",
        "dump binary memory ram.bin 0x20000000 0x20020000", "-ex", "kill", "-ex", "echo");
    check_last_moments("ram.bin");
    CHECK_CONTAINS(HILPROF(0, "stats", "ram.bin", "--csv").out, "\nstep,");
}

TEST_MAIN(TEST(the_last_run_is_recorded_after_a_warm_reset),
          TEST(a_dump_saved_by_gdb_gives_the_same_events))
