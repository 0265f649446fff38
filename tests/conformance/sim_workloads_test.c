/* Against workloads and captures that came from the real runtime. */
#include <glob.h>
#include <string.h>

#include "tests/support/sim_runs.h"

static glob_t find(const char *pattern, size_t at_least) {
    glob_t found;
    CHECK(glob(test_data(pattern), 0, NULL, &found) == 0 && found.gl_pathc >= at_least);
    return found;
}

/* deps.json writes ids as text, and the other files as numbers. */
static uint64_t id_at(yajl_val root, const char *path) {
    yajl_val value = test_json_find(root, path);
    CHECK(value != NULL);
    return strtoull(YAJL_IS_STRING(value) ? value->u.string : value->u.number.r, NULL, 10);
}

static const char *edges_in(yajl_val root, const char *from, const char *to) {
    size_t count = test_json_count(root, "edges");
    hp_trace_edge *edges = test_keep(calloc(count + 1, sizeof *edges));
    for (size_t i = 0; i < count; i++) {
        edges[i].from = id_at(root, test_format("edges/%zu/%s", i, from));
        edges[i].to = id_at(root, test_format("edges/%zu/%s", i, to));
    }
    return test_edges(edges, count);
}

static void check_task_ids(yajl_val workload, yajl_val records) {
    size_t submits = 0;
    for (size_t i = 0; i < test_json_count(workload, "ops"); i++) {
        const char *expected = test_format("ops/%zu/task_id", i);
        if (!test_json_find(workload, expected))
            continue;
        const char *envelope = test_format("aicpu_orchestrator_phases/0/%zu", submits);
        CHECK_INT(id_at(records, test_format("%s/submit_idx", envelope)), submits++);
        CHECK_INT(id_at(records, test_format("%s/task_id", envelope)), id_at(workload, expected));
    }
    CHECK_INT(test_json_count(records, "aicpu_orchestrator_phases/0"), submits);
}

static void each_workload_exports_its_task_ids_edges_and_record_count(void) {
    glob_t files = find("a2a3/workloads/*.json", 7);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        yajl_val workload = test_json(test_read(files.gl_pathv[i], NULL));
        HILPROF(0, "sim", files.gl_pathv[i]);
        HILPROF(0, "export", "run.hpc", "--to", "a2a3", "-o", "out");
        yajl_val records = test_json(test_read("out/chip_swimlane_records.json", NULL));
        yajl_val deps = test_json(test_read("out/deps.json", NULL));
        CHECK_INT(test_json_count(records, "aicore_tasks"),
                  test_json_int(workload, "kernel_records"));
        CHECK_INT(test_json_int(records, "metadata/num_cores"),
                  3 * test_json_int(workload, "block_dim"));
        CHECK_TEXT(edges_in(deps, "pred", "succ"), edges_in(workload, "0", "1"));
        check_task_ids(workload, records);
    }
    globfree(&files);
}

/* Blanks each `"key": value,` of a file in which another member follows, or each `,"key": value`.
 */
static int blank_members(char *text, const char *key) {
    int count = 0;
    for (char *at = text; (at = strstr(at, key)); count++) {
        char *end = at + strlen(key);
        for (int depth = 0; depth > 0 || !strchr(",}", *end); end++)
            depth += (*end == '[') - (*end == ']');
        while (*end != ',' && *at != ',')
            at--;
        memset(at, ' ', (size_t)(end - at) + (*end == ','));
    }
    return count;
}

static void expected_values_are_no_inputs(void) {
    glob_t files = find("a2a3/workloads/*.json", 7);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        char *text = test_read(files.gl_pathv[i], NULL);
        test_write("w.json", text);
        HILPROF(0, "sim", "w.json", "-o", "with.hpc");
        CHECK(blank_members(text, "\"task_id\"") >= 5);
        CHECK_INT(blank_members(text, "\"edges\"") + blank_members(text, "\"kernel_records\""), 2);
        test_write("w.json", text);
        HILPROF(0, "sim", "w.json", "-o", "without.hpc");
        CHECK(test_same_bytes("with.hpc", "without.hpc"));
    }
    globfree(&files);
}

static int64_t kernel_ns(const test_loaded *loaded) {
    int64_t total_ns = 0;
    for (size_t i = 0; i < loaded->spans.count; i++) {
        const hp_span *span = &loaded->spans.items[i];
        if (span->kind == HP_SPAN_KERNEL)
            total_ns += span->duration *
                        (1000000000 / (int64_t)loaded->trace->clocks.items[span->clock].tick_hz);
    }
    return total_ns;
}

static void every_capture_with_edges_replays_its_graph_and_kernel_times(void) {
    glob_t files = find("a2a3/captures/*/*/*", 100);
    size_t replayed = 0;
    for (size_t i = 0; i < files.gl_pathc; i++) {
        const char *name = strrchr(files.gl_pathv[i], '/');
        if (!strstr(name, "records") && !strstr(name, "swimlane"))
            continue;
        const test_loaded *real = test_load(files.gl_pathv[i]);
        if (real->edges.count == 0)
            continue;
        const test_loaded *again = SIMULATE(files.gl_pathv[i]);
        CHECK_TEXT(test_edges(again->edges.items, again->edges.count),
                   test_edges(real->edges.items, real->edges.count));
        CHECK_INT(again->trace->counts.spans[HP_SPAN_KERNEL],
                  real->trace->counts.spans[HP_SPAN_KERNEL]);
        CHECK_INT(kernel_ns(again), kernel_ns(real));
        replayed++;
    }
    CHECK(replayed >= 20);
    globfree(&files);
}

TEST_MAIN(TEST(each_workload_exports_its_task_ids_edges_and_record_count),
          TEST(expected_values_are_no_inputs),
          TEST(every_capture_with_edges_replays_its_graph_and_kernel_times))
