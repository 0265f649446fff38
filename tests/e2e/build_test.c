/* What is committed but made by a tool, and what the compiler leaves out. */
#include <string.h>

#include "host/base/vec.h"
#include "tests/support/check.h"
#include "tests/support/files.h"
#include "tests/support/process.h"

static void the_generated_code_is_fresh(void) {
    test_need("nanopb_generator.py");
    RUN(0, "sh", "-c", "\"$0/.ci/generate\" \"$PWD\"", TEST_SOURCE_DIR);
    char *paths = RUN(0, "find", ".", "-name", "*.pb.[ch]").out;
    size_t count = 0;
    for (char *path = NULL; (path = strtok_r(paths, "\n", &paths)); count++)
        if (strcmp(test_read(path, NULL),
                   test_read(test_format(TEST_SOURCE_DIR "/%s", path), NULL)) != 0)
            FAIL("%s is stale: run .ci/generate", path);
    CHECK(count >= 6);
}

/* The library functions that a use of each level's markers still calls. */
static const char *calls_at(int max_level, const char *markers) {
    test_write("use.c", test_format("#include <hilprof/hilprof.h>\n"
                                    "void use(hp_lane *lane, hp_envelope *e, hp_phase *p) { %s }",
                                    markers));
    RUN(0, "cc", "-O1", "-c", "use.c", test_format("-I%s/include", TEST_SOURCE_DIR),
        test_format("-DHP_MAX_LEVEL=%d", max_level));
    return RUN(0, "nm", "--undefined-only", "use.o").out;
}

static void markers_above_hp_max_level_compile_to_nothing(void) {
    const char *const by_level[] = {
        "hp_kernel_start(1); hp_work(1, 2); hp_zone_begin(1); hp_lane_count(lane, 1, 2);",
        "hp_edge(lane, 1, 2); hp_dispatch(lane, lane, 1, 1); hp_finish(lane, lane, 1);",
        "hp_submit_begin(lane, e); hp_submit_end(lane, e, 1, 2); hp_phase_begin(lane, p);",
    };
    for (size_t i = 0; i < HP_COUNT(by_level); i++) {
        CHECK(!strstr(calls_at((int)i, by_level[i]), "hp_"));
        CHECK_CONTAINS(calls_at((int)i + 1, by_level[i]), "hp_");
    }
}

TEST_MAIN(TEST(the_generated_code_is_fresh), TEST(markers_above_hp_max_level_compile_to_nothing))
