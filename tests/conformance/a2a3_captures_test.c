/* Captures that the a2a3 runtime wrote, against what its own tools computed from them. */
#include <glob.h>
#include <inttypes.h>
#include <string.h>

#include "host/formats/readers.h"
#include "host/trace/times.h"
#include "tests/support/a2a3_listing.h"
#include "tests/support/check.h"
#include "tests/support/files.h"
#include "tests/support/json.h"
#include "tests/support/process.h"

static void for_each_capture(void (*check)(const char *folder)) {
    glob_t found;
    CHECK_INT(glob(test_format("%s/*/*", test_data("a2a3/captures")), 0, NULL, &found), 0);
    CHECK(found.gl_pathc >= 43);
    for (size_t i = 0; i < found.gl_pathc; i++)
        check(found.gl_pathv[i]);
    globfree(&found);
}

/* NULL if the folder has no such file. */
static yajl_val read_json(const char *folder, const char *name) {
    const char *path = test_format("%s/%s", folder, name);
    return test_exists(path) ? test_json(test_read(path, NULL)) : NULL;
}

static const char *name_of(const char *folder, int64_t func) {
    yajl_val names = read_json(folder, "name_map.json");
    const char *path = test_format("callable_id_to_name/%" PRId64, func);
    return names && test_json_find(names, path) ? test_json_text(names, path)
                                                : test_format("func_%" PRId64, func);
}

/* From generation F on, the runtime's tools count a task's second vector kernel as its first. Those
 * of F give every kernel as -1, even beside a deps.json. */
static bool counts_as(const char *folder, const char *name, int64_t func) {
    if (func == -1)
        return true;
    yajl_val deps = read_json(folder, "deps.json");
    if (!deps || !test_json_find(deps, "tasks/0/kernel_ids"))
        return strcmp(name, name_of(folder, func)) == 0;
    for (size_t i = 0; i < test_json_count(deps, "tasks"); i++) {
        int64_t first = test_json_int(deps, test_format("tasks/%zu/kernel_ids/1", i));
        int64_t second = test_json_int(deps, test_format("tasks/%zu/kernel_ids/2", i));
        if (first == func && second >= 0 && strcmp(name, name_of(folder, second)) == 0)
            return true;
    }
    return strcmp(name, name_of(folder, func)) == 0;
}

static void check_mean(const char *folder, yajl_val stats, yajl_val expected, const char *column,
                       const char *key) {
    int64_t count = 0;
    double total_us = 0;
    for (size_t i = 0; i < test_json_count(stats, "rows"); i++) {
        yajl_val row = test_json_find(stats, test_format("rows/%zu", i));
        if (!counts_as(folder, test_json_text(row, "name"), test_json_int(expected, "func_id")))
            continue;
        count += test_json_int(row, "count");
        if (test_json_find(expected, key))
            total_us += test_json_real(row, column) * test_json_real(row, "count") / 1000;
        else
            CHECK(YAJL_IS_NULL(test_json_find(row, column)));
    }
    CHECK_INT(count, test_json_int(expected, "count"));
    /* They round to 10 ns and we to 1 ns. */
    if (test_json_find(expected, key))
        CHECK_NEAR(total_us / (double)count, test_json_real(expected, key), 0.0055);
}

static void check_statistics(const char *folder) {
    yajl_val expected = read_json(folder, "expected.json");
    yajl_val info = test_json(HILPROF(0, "info", folder, "--json").out);
    CHECK_TEXT(test_json_text(info, "format"), "a2a3");
    CHECK_INT(test_json_int(info, "kernels"), test_json_int(expected, "kernel_records"));
    CHECK_INT(test_json_int(info, "submits"), test_json_int(expected, "distinct_submit_idx"));
    CHECK_INT(test_json_int(info, "lost_events"), 0);
    const char *digit = strstr(strrchr(folder, '/'), "-L");
    if (digit)
        CHECK_INT(test_json_int(info, "level"), digit[2] == '4' ? 3 : digit[2] - '0');

    test_result result = HILPROF(0, "stats", folder, "--json");
    if (!strstr(result.out, "func_-1"))
        CHECK_TEXT(result.err, "");
    yajl_val stats = test_json(result.out);
    for (size_t i = 0; i < test_json_count(expected, "means"); i++) {
        yajl_val means = test_json_find(expected, test_format("means/%zu", i));
        check_mean(folder, stats, means, "mean_ns", "exec_us");
        check_mean(folder, stats, means, "latency_ns", "latency_us");
        check_mean(folder, stats, means, "head_ns", "head_us");
        check_mean(folder, stats, means, "tail_ns", "tail_us");
    }
}

static void stats_agree_with_the_runtimes_own_tools(void) {
    for_each_capture(check_statistics);
}

static void check_round_trip(const char *folder) {
    CHECK(!strstr(HILPROF(0, "export", folder, "--to", "a2a3", "-o", "copy").err, "left out"));
    test_listing original = test_list_file(folder);
    test_listing copy = test_list_file("copy");
    test_check_same_items(&copy, &original);
    CHECK_TEXT(copy.warnings, "");
}

static void export_and_import_lose_nothing(void) {
    for_each_capture(check_round_trip);
}

static void check_legacy_round_trip(const char *folder) {
    HILPROF(0, "export", folder, "--to", "a2a3-v2", "-o", "copy.json");
    CHECK_TEXT(HILPROF(0, "stats", "copy.json", "--csv").out,
               HILPROF(0, "stats", folder, "--csv").out);
    test_listing original = test_list_file(folder);
    test_listing copy = test_list_file("copy.json");
    if (strstr(folder, "/A/") || strstr(folder, "/B/")) {
        CHECK_TEXT(copy.runs, original.runs);
        CHECK_TEXT(copy.others, original.others);
        CHECK_TEXT(copy.edges, original.edges);
        CHECK_TEXT(copy.lanes, original.lanes);
    }
}

static void generation_b_keeps_the_statistics_and_all_of_its_own_kind(void) {
    for_each_capture(check_legacy_round_trip);
}

static void versions_0_and_1_come_back_as_the_runtime_wrote_them(void) {
    static const char *const cases[][2] = {{"B/vector-L1", "a2a3-v0"},
                                           {"A/hbg_vector-on", "a2a3-v1"}};
    for (size_t i = 0; i < HP_COUNT(cases); i++) {
        const char *path =
            test_data(test_format("a2a3/captures/%s/perf_swimlane.json", cases[i][0]));
        HILPROF(0, "export", path, "--to", cases[i][1], "-o", "copy.json");
        const char *squeeze = "tr -d ' \\n' <\"$0\"";
        CHECK_TEXT(RUN(0, "sh", "-c", squeeze, "copy.json").out,
                   RUN(0, "sh", "-c", squeeze, path).out);
    }
}

/* Generation E lists no kernels or blocks, and generation G's tasks are those of the same program.
 */
static void tasks_worked_out_from_records_equal_those_that_g_lists(void) {
    static const char *const programs[] = {"mixed", "paged", "spmd", "vector"};
    for (size_t i = 0; i < HP_COUNT(programs); i++) {
        test_listing e =
            test_list_file(test_data(test_format("a2a3/captures/E/%s-L4", programs[i])));
        test_listing g =
            test_list_file(test_data(test_format("a2a3/captures/G/%s-L4", programs[i])));
        CHECK(*e.tasks);
        CHECK_TEXT(e.tasks, g.tasks);
        CHECK_TEXT(e.edges, g.edges);
    }
}

static void the_hosts_anchors_place_the_device_on_the_line_between_them(void) {
    /* The samples with the shortest round trips, 60 ns at each end. */
    const int64_t ticks[] = {77815927177, 77832050998};
    const int64_t host_ns[] = {1556318543559, 1556641019979};
    const char *folder = test_data("a2a3/captures/G/hbg_vector-L4");
    HILPROF(0, "export", folder, "--to", "a2a3", "-o", "copy");
    const char *const paths[] = {folder, "copy"};
    for (size_t i = 0; i < HP_COUNT(paths); i++) {
        hp_error error;
        hp_trace *trace = hp_trace_open(paths[i], &error);
        CHECK_OK(trace, &error);
        CHECK_INT(hp_trace_bound_ns(trace), 30);
        for (int64_t at = 77822821069; at < 77825605101; at += 100003) {
            int64_t gone_ns = (at - ticks[0]) * (host_ns[1] - host_ns[0]) / (ticks[1] - ticks[0]);
            CHECK_NEAR(hp_trace_place(trace, 0, at).host_ns, host_ns[0] + gone_ns, 2);
        }
        hp_trace_close(trace);
    }
}

TEST_MAIN(TEST(stats_agree_with_the_runtimes_own_tools), TEST(export_and_import_lose_nothing),
          TEST(generation_b_keeps_the_statistics_and_all_of_its_own_kind),
          TEST(versions_0_and_1_come_back_as_the_runtime_wrote_them),
          TEST(tasks_worked_out_from_records_equal_those_that_g_lists),
          TEST(the_hosts_anchors_place_the_device_on_the_line_between_them))
