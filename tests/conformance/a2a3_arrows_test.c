/* The arrows of the runtime's own captures, as Perfetto binds them, against their deps.json. */
#include <inttypes.h>

#include "tests/support/check.h"
#include "tests/support/files.h"
#include "tests/support/json.h"
#include "tests/support/perfetto_arrows.h"
#include "tests/support/process.h"

/* A query for the pairs in the workload's list of edges of which both tasks ran. */
static const char *expected_pairs(yajl_val workload) {
    const char *values = "(-1, -1)";
    for (size_t i = 0; i < test_json_count(workload, "edges"); i++)
        values = test_format("%s, (%" PRId64 ", %" PRId64 ")", values,
                             test_json_int(workload, test_format("edges/%zu/0", i)),
                             test_json_int(workload, test_format("edges/%zu/1", i)));
    return test_format("with ran as (select extract_arg(arg_set_id, 'args.task') from slice where "
                       "category = 'kernel'), wanted as (select column1 a, column2 b from (values "
                       "%s) where a in ran and b in ran)",
                       values);
}

static void check_capture(const char *capture, const char *program) {
    const char *folder = test_data(test_format("a2a3/captures/%s", capture));
    yajl_val workload =
        test_json(test_read(test_data(test_format("a2a3/workloads/%s.json", program)), NULL));
    int64_t runs = test_json_int(workload, "kernel_records");
    CHECK_TEXT(HILPROF(0, "export", folder, "--to", "chrome", "-o", "run.json").err, "");
    CHECK_PERFETTO(
        "run.json", {PERFETTO_MISNESTED, "0\n"},
        {"select name from process where name is not null order by pid",
         "a2a3: Worker View\na2a3: Scheduler View\na2a3: Scheduler\na2a3: Orchestrator\n"},
        {"select name, tail_category, head_category, count(*) from " PERFETTO_ARROWS
         " where name != 'dependency' group by 1, 2, 3 order by 1, 2, 3",
         test_format("dispatch|phase|dispatch|%" PRId64 "\ndispatch|phase|kernel|%" PRId64
                     "\nsubmit\u2192dispatch|submit|phase|%" PRId64 "\n",
                     runs, runs, runs)},
        {test_format("%s, drawn as (select tail_task, head_task from " PERFETTO_ARROWS
                     " where name = 'dependency') select count(*) > 0, 2 * count(*) - (select "
                     "count(*) from drawn), (select count(*) from (select * from wanted except "
                     "select * from drawn)) from wanted",
                     expected_pairs(workload)),
         "1|0|0\n"});
}

static void a_capture_with_six_steps_for_each_submit_has_every_arrow(void) {
    check_capture("C/paged-L4", "paged");
}

static void random_tasks_have_two_arrows_for_each_edge(void) {
    check_capture("E/random1-L4", "random1");
}

static void tasks_of_many_blocks_have_no_more_than_that(void) {
    check_capture("G/spmd-L4", "spmd");
}

TEST_MAIN(TEST(a_capture_with_six_steps_for_each_submit_has_every_arrow),
          TEST(random_tasks_have_two_arrows_for_each_edge),
          TEST(tasks_of_many_blocks_have_no_more_than_that))
