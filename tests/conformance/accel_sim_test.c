/* Real output of Accel-Sim, against tables that were made from it by other means. */
#include <math.h>
#include <stdio.h>

#include "host/accel_sim/log.h"
#include "host/base/csv.h"
#include "tests/support/accel_sim.h"
#include "tests/support/check.h"
#include "tests/support/files.h"
#include "tests/support/json.h"
#include "tests/support/process.h"

enum {
    LAUNCHES = 387
};

typedef struct {
    size_t count;
    double values[LAUNCHES + 1][HP_LOG_METRICS]; /* by trace number */
} kernels;

static const char *recorded(const char *name) {
    return test_data(test_format("accel-sim/run-387/%s", name));
}

static bool keep_kernel(void *context, const hp_log_kernel *kernel, hp_error *error) {
    kernels *all = context;
    if (kernel->failure || kernel->trace_number > LAUNCHES)
        return hp_fail(error, "%s is not as recorded", kernel->trace);
    memcpy(all->values[kernel->trace_number], kernel->values, sizeof kernel->values);
    all->count++;
    return true;
}

static const kernels *read_log(const char *path) {
    hp_error error;
    kernels *all = test_keep(calloc(1, sizeof *all));
    hp_input *input = hp_input_open(path, &error);
    CHECK_OK(input, &error);
    bool exited = false;
    CHECK_OK(hp_log_read(input, &(hp_log_visitor){all, keep_kernel, NULL}, &exited, &error),
             &error);
    hp_input_close(input);
    CHECK(exited);
    return all;
}

static bool is_header(const hp_csv_record *record) {
    return hp_csv_find(record, "trace") != HP_NONE;
}

static double number_in(const hp_csv *csv, const char *column) {
    hp_cell cell = hp_csv_cell(csv, hp_csv_column(csv, column));
    uint64_t number = 0;
    return hp_take_count(&cell, &number) ? (double)number : NAN;
}

/* Returns how many values it compared. */
static size_t compare(const kernels *all, const char *table, const char *run) {
    hp_error error;
    hp_csv csv = {0};
    hp_input *input = hp_input_open(recorded(table), &error);
    CHECK_OK(input && hp_csv_open(&csv, input, is_header, &error), &error);
    size_t compared = 0;
    while (hp_csv_next(&csv, &error) && !csv.ended) {
        const double *values = all->values[(size_t)number_in(&csv, "trace")];
        if (values[HP_LOG_CYCLES] == 0 ||
            (run && !hp_cell_is(hp_csv_cell(&csv, hp_csv_column(&csv, "run")), run)))
            continue;
        for (hp_log_metric i = 0; i < HP_LOG_METRICS; i++)
            if (hp_csv_column(&csv, hp_log_metric_name(i)) != HP_NONE) {
                CHECK_NEAR(values[i], number_in(&csv, hp_log_metric_name(i)), 0);
                compared++;
            }
    }
    hp_csv_close(&csv);
    hp_input_close(input);
    return compared;
}

static void the_three_logs_agree_with_the_tables(void) {
    const kernels *full = read_log(recorded("full.stdout.xz"));
    CHECK_INT(full->count, LAUNCHES);
    CHECK_INT(compare(full, "truth.csv", NULL), LAUNCHES * 9);
    CHECK_INT(compare(full, "cold.csv", "full"), 8 * 6);
    CHECK_INT(compare(read_log(recorded("reduced.stdout.xz")), "cold.csv", "reduced"), 8 * 6);
    CHECK_INT(compare(read_log(recorded("single.stdout")), "cold.csv", "alone"), 6);
}

static void a_log_with_no_trace_headers_gives_no_trace_numbers(void) {
    const kernels *all = read_log(test_data("accel-sim/other/backprop-gpgpusim-stdout.txt.xz"));
    CHECK_INT(all->count, 2);
    CHECK_NEAR(all->values[0][HP_LOG_L2_ACCESSES], 994051 - 352256, 0);
}

static void expect_within_3_percent(test_result result) {
    yajl_val json = test_json(result.out);
    double cycles = test_json_real(json, "metrics/0/total") / 2179577 - 1;
    double instructions = test_json_real(json, "metrics/1/total") / 16795914 - 1;
    printf("%d launches: cycles %+.2f%%, instructions %+.2f%%\n",
           (int)test_json_int(json, "representatives"), 100 * cycles, 100 * instructions);
    CHECK_NEAR(cycles, 0, 0.03);
    CHECK_NEAR(instructions, 0, 0.03);
}

static void blocks_cut_from_the_full_log_project_to_within_3_percent_at_5x(void) {
    HILPROF(0, "select", recorded("stats.csv"), "-o", "out", "--speedup", "5");
    RUN(0, "sh", "-ec",
        ("xz -dc \"$0\" | awk -F, 'NR == FNR { chosen[$3]; next }"
         "/^Processing kernel/ { keep = ++n in chosen } keep' out/clusters.csv - >log"),
        recorded("full.stdout.xz"));
    test_result result = HILPROF(0, "project", "out", "log", "--json");
    expect_within_3_percent(result);
    CHECK_INT(test_json_count(test_json(result.out), "metrics"), 2);
    CHECK_CONTAINS(result.err, "own value: l1_accesses");
}

/* Each trace holds its own block of the recorded log, less the running totals. */
static void the_runner_replays_the_recorded_run_to_within_3_percent_at_5x(void) {
    test_use_stand_ins();
    RUN(0, "mkdir", "t");
    RUN(0, "cp", recorded("stats.csv"), recorded("kernelslist.g"), "t");
    RUN(0, "sh", "-ec",
        ("xz -dc \"$0\" | awk '/^Processing kernel/ { close(file); file = \"t/kernel-\" ++n "
         "\".traceg\" }"
         "n && /^(-|kernel_|gpu_sim_|gpgpu_simulation_time)/ { print >file }'"),
        recorded("full.stdout.xz"));
    expect_within_3_percent(
        HILPROF(0, "accel-sim", "--traces", "t", "--speedup", "5", "--jobs", "2", "--json"));
}

TEST_MAIN(TEST(the_three_logs_agree_with_the_tables),
          TEST(a_log_with_no_trace_headers_gives_no_trace_numbers),
          TEST(blocks_cut_from_the_full_log_project_to_within_3_percent_at_5x),
          TEST(the_runner_replays_the_recorded_run_to_within_3_percent_at_5x))
