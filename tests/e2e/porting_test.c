/* Follows "A new board" in docs/porting.md to the letter, in a folder outside the checkout. */
#include <stdlib.h>
#include <string.h>

#include "host/trace/times.h"
#include "tests/support/check.h"
#include "tests/support/demo.h"
#include "tests/support/files.h"
#include "tests/support/process.h"

/* Ends the text at `mark`, and returns what follows that. */
static char *cut(char *text, const char *mark) {
    char *at = strstr(text, mark);
    if (!at)
        FAIL("\"%s\" is missing", mark);
    *at = '\0';
    return at + strlen(mark);
}

/* Saves each code block under the name in its heading, or as steps.sh. Returns their lines. */
static size_t save_blocks(char *section) {
    size_t lines = 0;
    while (strstr(section, "\n```")) {
        char *block = cut(cut(section, "\n```"), "\n");
        char *rest = cut(block, "```\n");
        char *name = strstr(section, "### `") ? cut(section, "### `") : NULL;
        if (name)
            (void)cut(name, "`");
        CHECK(!test_exists(name ? name : "steps.sh"));
        test_write(name ? name : "steps.sh", block);
        for (const char *at = block; *at; at++)
            lines += *at == '\n';
        section = rest;
    }
    return lines;
}

static const char *nanopb_dir(void) {
    char *value = cut(test_read(TEST_BUILD_DIR "/CMakeCache.txt", NULL), "\nNANOPB_DIR:PATH=");
    (void)cut(value, "\n");
    return value;
}

/* The page expects the program in the checkout's build/, and this one may be in another. */
static void make_checkout(void) {
    RUN(0, "mkdir", "a checkout");
    RUN(0, "ln", "-s", (TEST_SOURCE_DIR "/include"), (TEST_SOURCE_DIR "/firmware"),
        (TEST_SOURCE_DIR "/boards"), "a checkout");
    RUN(0, "ln", "-s", TEST_BUILD_DIR, "a checkout/build");
}

static void the_porting_guide_gives_a_working_board_in_under_60_lines(void) {
    test_need_board("mps2-an385", "qemu-system-arm");
    char *section = cut(test_read(TEST_SOURCE_DIR "/docs/porting.md", NULL), "\n## A new board");
    (void)cut(section, "\n## ");
    RUN(0, "mkdir", "my-board");
    CHECK(save_blocks(section) < 60);

    make_checkout();
    test_result steps = RUN(0, "env", "HILPROF=a checkout",
                            test_format("NANOPB_DIR=%s", nanopb_dir()), "sh", "-e", "steps.sh");
    CHECK_TEXT(steps.err, "");
    CHECK_CONTAINS(steps.out, "filter");
    const test_loaded *run = test_load("run.hpc");
    CHECK(run->trace->complete && hp_trace_bound_ns(run->trace) != HP_NO_TIME);
    CHECK_INT(run->trace->lost_events, 0);
    CHECK_INT(test_span_count(run, "main", "filter"), 100);

    /* With the right rate, a turn of the loop is a whole number of 32 ns instructions. */
    HILPROF(0, "record", "board:./my-board", "--virtual-time", "-o", "virtual.hpc");
    run = test_load("virtual.hpc");
    int64_t ns = hp_span_place(run->trace, test_span(run, "main", "filter", 1)).duration_ns;
    int64_t instructions = ns / 32;
    CHECK(instructions > 40000 && instructions < 100000 && instructions % 10000 < 300);
}

TEST_MAIN(TEST(the_porting_guide_gives_a_working_board_in_under_60_lines))
