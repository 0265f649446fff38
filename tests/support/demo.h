/* Checks on the demo, which every board runs. */
#ifndef TEST_DEMO_H
#define TEST_DEMO_H

#include "tests/support/loaded.h"

enum {
    DEMO_RUNS = 30 * 17
};

#define FIRMWARE(board, name) (TEST_BUILD_DIR "/boards/" board "/" name)

/* Skips the test program unless the emulator is installed and the board's demo is built. */
void test_need_board(const char *board, const char *qemu);

/* The same for the emulator in the board's description. Returns its command. */
const char *test_need_emulator(const char *board);

/* Records FIRMWARE.elf on an emulated board into run.hpc, or skips as test_need_board() does. */
const test_loaded *test_record_board(const char *board, const char *firmware, bool virtual_time);

/* Loads a capture of the demo, and checks that it is whole and in order. */
const test_loaded *test_check_demo(const char *path);

/* The classes and scores that the network gave, as text. */
const char *test_demo_results(const test_loaded *run);

#endif
