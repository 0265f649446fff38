/* Asks Perfetto's own trace processor about a file. Skips the test program unless
 * HILPROF_PERFETTO_DIR names the folder that holds engine_bundle.js and trace_processor.wasm.
 *
 *     CHECK_PERFETTO("run.json", {"select name, dur from slice", "conv|1500\nrelu|20\n"});
 *
 * Loading takes about a second, so ask everything about one file at once. */
#ifndef TEST_PERFETTO_H
#define TEST_PERFETTO_H

#include "host/base/vec.h"

typedef struct {
    const char *sql;
    const char *rows; /* a line for each row, with | between cells; NULL cells are empty */
} test_query;

/* Fails the case if the file does not load, if Perfetto counted any import error or data loss, or
 * if a query gives other rows. */
void test_perfetto(const char *path, const test_query *queries, size_t count, const char *file,
                   int line);

#define CHECK_PERFETTO(path, ...)                                                                  \
    test_perfetto((path), (const test_query[]){__VA_ARGS__},                                       \
                  HP_COUNT(((const test_query[]){__VA_ARGS__})), __FILE__, __LINE__)

/* A table to select from: the columns of `slice`, with `thread`, `process` and `parent` by name. */
#define PERFETTO_BARS                                                                              \
    "(select s.*, t.name thread, p.name process, o.name parent from slice s "                      \
    "join thread_track k on s.track_id = k.id join thread t using (utid) "                         \
    "join process p using (upid) left join slice o on s.parent_id = o.id)"

/* Counts the bars that stick out of their parent, or that overlap the one before at their depth.
 * Perfetto imports both without complaint. */
#define PERFETTO_MISNESTED                                                                         \
    "select (select count(*) from slice s join slice o on s.parent_id = o.id "                     \
    "where s.ts + s.dur > o.ts + o.dur) + (select count(*) from (select ts, dur, lag(ts + dur) "   \
    "over (partition by track_id, depth order by ts, dur) last_end from slice) "                   \
    "where ts < last_end or dur < 0)"

#endif
