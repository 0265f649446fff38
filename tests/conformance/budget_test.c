#include <math.h>
#include <string.h>

#include "tests/support/budgets.h"
#include "tests/support/check.h"
#include "tests/support/files.h"

/* One row of Accel-Sim's own results: the trace, a name without commas, cycles and instructions. */
static void read_result(const char **text, double results[2]) {
    char *at = strchr(strchr(*text, ',') + 1, ',');
    results[0] = strtod(at + 1, &at);
    results[1] = strtod(at + 1, &at);
    *text = strchr(at, '\n') + 1;
}

static void a_fifth_of_the_tracers_instructions_projects_the_simulated_run(void) {
    const char *path = test_data("accel-sim/run-387/stats.csv");
    const char *text = strchr(test_read(test_data("accel-sim/run-387/truth.csv"), NULL), '\n') + 1;
    double results[387][2];
    for (size_t i = 0; i < HP_COUNT(results); i++)
        read_result(&text, results[i]);

    for (uint64_t seed = 0; seed < 10; seed++) {
        hp_select_options options = {
            .files = &path, .file_count = 1, .budget.speedup = 5, .seed = seed};
        hp_select_result result = {0};
        hp_error error;
        CHECK_OK(hp_select(&options, &result, &error), &error);
        double cycles = 0;
        double instructions = 0;
        for (size_t i = 0; i < result.selection.clusters.count; i++) {
            const hp_cluster *cluster = &result.selection.clusters.items[i];
            cycles += cluster->weight * results[cluster->representative][0];
            instructions += cluster->weight * results[cluster->representative][1];
        }
        CHECK(result.speedup >= 5);
        hp_select_result_free(&result);
        CHECK_NEAR(cycles / 2179577, 1, 0.03);
        CHECK_NEAR(instructions / 16795914, 1, 0.03);
    }
}

static void long_communication_rows_without_counters_do_not_spoil_the_counters(void) {
    const char *path = test_data("ascend/real/llm_train_rank0_47col.csv.xz");
    const char *hidden = "aic_mte2_time(us),aiv_mte2_time(us),aiv_mte3_time(us),aic_total_cycles";
    test_verdict verdict = test_judge(path, hidden, NULL, (hp_budget){.speedup = 5}, 0);
    CHECK(verdict.speedup >= 5);
    CHECK(verdict.worst_error < 5);
    CHECK(verdict.mean_error < test_judge(path, hidden, NULL, (hp_budget){0}, 0).mean_error / 4);
}

static void names_and_geometry_alone_project_a_timelines_durations(void) {
    const char *path = test_data("gpu/kineto-qwen-h100.json.gz");
    CHECK(test_judge(path, "duration_ns", NULL, (hp_budget){.speedup = 10}, 0).mean_error < 3);
}

TEST_MAIN(TEST(a_fifth_of_the_tracers_instructions_projects_the_simulated_run),
          TEST(long_communication_rows_without_counters_do_not_spoil_the_counters),
          TEST(names_and_geometry_alone_project_a_timelines_durations))
