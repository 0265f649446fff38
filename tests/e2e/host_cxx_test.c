/* hilprof/host.h in a C++ program. */
#include "tests/support/check.h"
#include "tests/support/files.h"
#include "tests/support/loaded.h"
#include "tests/support/process.h"

static void zones_hold_through_exceptions_templates_and_static_destructors(void) {
    const char *program = TEST_BUILD_DIR "/tests/programs/cxx/scopes";
    if (!test_exists(program))
        test_skip("the build found no C++ compiler");
    RUN(0, "env", "HILPROF_CAPTURE=run.hpc", program);
    const test_loaded *run = test_load("run.hpc");
    CHECK_TEXT(run->warnings, "");
    CHECK_INT(run->spans.count, 9);
    CHECK(test_span(run, "main", "thrown through", 0)->end <=
          test_span(run, "main", "caught", 0)->start);
    CHECK_INT(test_span_count(run, "main", "twice"), 2);
    CHECK_INT(test_span_count(run, "main", "open static"), 1);
    CHECK_INT(test_span_count(run, "main", "close static"), 1);
    CHECK_INT(test_span_count(run, "worker", "lambda"), 1);
    CHECK_INT(test_span_count(run, "worker", "close thread-local"), 1);
}

TEST_MAIN(TEST(zones_hold_through_exceptions_templates_and_static_destructors))
