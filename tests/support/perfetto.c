#include "tests/support/perfetto.h"

#include <string.h>

#include "tests/support/check.h"
#include "tests/support/json.h"
#include "tests/support/process.h"

void test_perfetto(const char *path, const test_query *queries, size_t count, const char *file,
                   int line) {
    const char *folder = getenv("HILPROF_PERFETTO_DIR");
    if (!folder || !*folder)
        test_skip("HILPROF_PERFETTO_DIR does not name the folder of Perfetto's trace processor");
    test_need("node");
    const char *script = TEST_SOURCE_DIR "/tests/perfetto/query.js";
    const char *problems = "select name, value from stats where value > 0 and severity != 'info'";
    const char *const head[] = {"node", script, folder, path, problems};
    const char **argv = test_keep(calloc(HP_COUNT(head) + count + 1, sizeof *argv));
    memcpy(argv, head, sizeof head);
    for (size_t i = 0; i < count; i++)
        argv[HP_COUNT(head) + i] = queries[i].sql;
    yajl_val answers = test_json(test_expect(0, argv, file, line).out);
    test_check_text(test_json_text(answers, "answers/0"), "", true, problems, file, line);
    for (size_t i = 0; i < count; i++)
        test_check_text(test_json_text(answers, test_format("answers/%zu", i + 1)), queries[i].rows,
                        true, queries[i].sql, file, line);
}
