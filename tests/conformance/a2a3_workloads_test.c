/* Workloads that the a2a3 runtime ran, through `sim` and `export --to a2a3`, against the task ids,
 * edges and record counts that it gave. */
#include <inttypes.h>
#include <string.h>

#include "tests/support/a2a3_listing.h"
#include "tests/support/check.h"
#include "tests/support/files.h"
#include "tests/support/json.h"
#include "tests/support/process.h"

static const char *const workloads[] = {"vector", "mixed", "paged",  "bgemm",
                                        "spmd",   "rules", "random1"};

static const char *path_of(const char *workload) {
    return test_data(test_format("a2a3/workloads/%s.json", workload));
}

static yajl_val read_json(const char *path) {
    return test_json(test_read(path, NULL));
}

/* Every submit, dummy and allocation has an envelope, and all but the last are in deps.json. */
static void check_task_ids(yajl_val workload, yajl_val capture, yajl_val deps) {
    size_t envelopes = 0;
    size_t listed = 0;
    for (size_t i = 0; i < test_json_count(workload, "ops"); i++) {
        yajl_val op = test_json_find(workload, test_format("ops/%zu", i));
        if (!test_json_find(op, "task_id"))
            continue;
        int64_t id = test_json_int(op, "task_id");
        const char *envelope = test_format("aicpu_orchestrator_phases/0/%zu/task_id", envelopes++);
        CHECK_INT(test_json_int(capture, envelope), id);
        if (strcmp(test_json_text(op, "op"), "alloc") != 0)
            CHECK_TEXT(test_json_text(deps, test_format("tasks/%zu/task_id", listed++)),
                       test_format("%" PRId64, id));
    }
    CHECK_INT(test_json_count(capture, "aicpu_orchestrator_phases/0"), envelopes);
    CHECK_INT(test_json_count(deps, "tasks"), listed);
}

static void check_edges(yajl_val workload, yajl_val deps) {
    const char *written = "\n";
    size_t count = test_json_count(workload, "edges");
    CHECK_INT(test_json_count(deps, "edges"), count);
    for (size_t i = 0; i < count; i++)
        written = test_format("%s%s>%s\n", written,
                              test_json_text(deps, test_format("edges/%zu/pred", i)),
                              test_json_text(deps, test_format("edges/%zu/succ", i)));
    for (size_t i = 0; i < count; i++)
        CHECK_CONTAINS(written,
                       test_format("\n%" PRId64 ">%" PRId64 "\n",
                                   test_json_int(workload, test_format("edges/%zu/0", i)),
                                   test_json_int(workload, test_format("edges/%zu/1", i))));
}

static void each_workload_gives_its_task_ids_edges_and_record_count(void) {
    for (size_t i = 0; i < HP_COUNT(workloads); i++) {
        HILPROF(0, "sim", path_of(workloads[i]), "-o", "run.hpc");
        CHECK_TEXT(HILPROF(0, "export", "run.hpc", "--to", "a2a3", "-o", "out").err, "");
        yajl_val workload = read_json(path_of(workloads[i]));
        yajl_val capture = read_json("out/chip_swimlane_records.json");
        yajl_val deps = read_json("out/deps.json");
        check_task_ids(workload, capture, deps);
        check_edges(workload, deps);
        int64_t records = test_json_int(workload, "kernel_records");
        CHECK_INT(test_json_count(capture, "aicore_tasks"), records);
        CHECK_INT(test_json_count(capture, "aicpu_tasks"), records);
        CHECK_INT(test_json_int(capture, "chip_swimlane_level"), 4);
        CHECK_INT(test_json_int(capture, "metadata/clock_freq_hz"), 50000000);
        CHECK_INT(test_json_int(capture, "metadata/num_cores"),
                  3 * test_json_int(workload, "block_dim"));
    }
}

static void a_simulated_capture_comes_back_whole_at_each_level(void) {
    for (size_t i = 0; i < HP_COUNT(workloads); i++) {
        for (int level = 1; level <= 3; level++) {
            HILPROF(0, "sim", path_of(workloads[i]), "--level", test_format("%d", level), "--steps",
                    "-o", "run.hpc");
            CHECK_TEXT(HILPROF(0, "export", "run.hpc", "--to", "a2a3", "-o", "out").err, "");
            test_listing original = test_list_file("run.hpc");
            test_listing copy = test_list_file("out");
            CHECK(*original.runs && (level < 3 || *original.totals));
            test_check_same_items(&copy, &original);
            CHECK_TEXT(copy.warnings, "");
        }
    }
}

TEST_MAIN(TEST(each_workload_gives_its_task_ids_edges_and_record_count),
          TEST(a_simulated_capture_comes_back_whole_at_each_level))
