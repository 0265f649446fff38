/* Board description files. */
#include "agent/board.h"
#include "tests/support/check.h"
#include "tests/support/files.h"

static void values_may_be_quoted_and_followed_by_comments(void) {
    test_write("b.ini", "[board]\nsummary = \"Rev\" \"B\"\nfirmware = \"my app.elf\" ; debug\n"
                        "icount_shift = \"3\"\n");
    hp_board board;
    hp_error error;
    CHECK_OK(hp_board_load("b.ini", &board, &error), &error);
    CHECK_TEXT(board.summary, "\"Rev\" \"B\"");
    CHECK_TEXT(board.firmware, "./my app.elf");
    CHECK_INT(board.icount_shift, 3);
}

static void a_description_that_cannot_work_is_refused_with_its_cause(void) {
    const char *const cases[][2] = {
        {"[board]\nqemu = q\nicount_shift = 11\n", "b.ini:3: icount_shift is \"11\""},
        {"[board]\nqemu = q\nQEMU = r\n", "b.ini:3: \"QEMU\" is given twice"},
        {"[board]\nqemu = q\nlink = usb\n", "either qemu or link"},
        {"qemu = q\n", "b.ini:1: \"qemu\" must come after a [board] line"},
        {"[board]\nqemu\n", "b.ini:2: expected \"key = value\""},
        {"", "expected a [board] with a qemu, link or firmware key"},
    };
    for (size_t i = 0; i < HP_COUNT(cases); i++) {
        hp_board board;
        hp_error error;
        test_write("b.ini", cases[i][0]);
        CHECK(!hp_board_load("b.ini", &board, &error));
        CHECK_CONTAINS(error.message, cases[i][1]);
    }
}

TEST_MAIN(TEST(values_may_be_quoted_and_followed_by_comments),
          TEST(a_description_that_cannot_work_is_refused_with_its_cause))
