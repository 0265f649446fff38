/* What every command has in common. */
#include <string.h>

#include "tests/support/check.h"
#include "tests/support/files.h"
#include "tests/support/process.h"

static void every_command_has_help_with_an_example(void) {
    char *rest = strstr(HILPROF(0, "--help").out, "Commands:\n") + strlen("Commands:\n");
    size_t count = 0;
    for (; strncmp(rest, "  ", 2) == 0; rest = strchr(rest, '\n') + 1, count++) {
        const char *name = test_format("%.*s", (int)strcspn(rest + 2, " "), rest + 2);
        const char *example = strstr(HILPROF(0, name, "--help").out, "Example:\n");
        CHECK_CONTAINS(example, test_format("hilprof %s", name));
        CHECK_CONTAINS(HILPROF(2, name, "--no-such-option").err, "unknown option --no-such-option");
    }
    CHECK(count >= 6);
}

static void an_option_with_two_values_is_refused(void) {
    test_write("t.csv", "name,duration_ns\na,1\n");
    CHECK_CONTAINS(HILPROF(2, "stats", "t.csv", "--by", "lane", "--by=shape").err,
                   "two values for --by");
    HILPROF(0, "stats", "t.csv", "--json", "--json");
}

static void a_message_cannot_drive_the_terminal(void) {
    const char *message = HILPROF(2, "stats", "\033[2J\xC2\x9B\x9B.csv").err;
    CHECK_CONTAINS(message, "hilprof: ?[2J??.csv: No such file");
}

TEST_MAIN(TEST(every_command_has_help_with_an_example), TEST(an_option_with_two_values_is_refused),
          TEST(a_message_cannot_drive_the_terminal))
