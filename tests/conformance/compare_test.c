/* The output of msmodeling's own script, on real kernel tables and made-up predictions. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "host/base/csv_record.h"
#include "tests/support/check.h"
#include "tests/support/files.h"
#include "tests/support/json.h"
#include "tests/support/process.h"

static const struct pair {
    const char *name;
    const char *table;
    const char *packing;
    bool has_ties;
    const char *warning;
} pairs[] = {
    {"advisor_quoted_tab_46col", NULL, "", false, "has no kernel_type"},
    {"arithmetic_33col", NULL, "", true, "communication kernels have no shape"},
    {"cnn_level0_8col", NULL, "", false, "collection level 0"},
    {"cnn_level1_rank0_46col", NULL, "", true, "communication kernels have no shape"},
    {"edge", "ascend/derived/edge.prof.csv", "", false, "skipped an AicpuKernel"},
    {"l0_bandwidth_spreadsheet_times", NULL, "", false, "start times are missing or rounded"},
    {"llm_train_rank0_47col", NULL, ".xz", true, "communication kernels have no shape"},
    {"op_summary_names_32col", NULL, "", false, "this is an op_summary"},
};

typedef struct {
    const char *text;
    const char *key;
    double larger_us;
} line;

static int by_time_and_key(const void *left, const void *right) {
    const line *a = left;
    const line *b = right;
    if (a->larger_us != b->larger_us)
        return a->larger_us > b->larger_us ? -1 : 1;
    return strcmp(a->key, b->key);
}

/* The script leaves rows that tie in another order on each run. */
static const char *with_ties_in_order(const char *csv) {
    line lines[256];
    size_t count = 0;
    hp_csv_record record = {0};
    for (const char *at = csv; *at; at += record.size) {
        CHECK(count < HP_COUNT(lines) &&
              hp_csv_split(&record, at, strlen(at), true, ',') == HP_SPLIT_DONE);
        const hp_cell *cells = record.cells.items;
        double predicted_us = strtod(cells[2].text, NULL);
        double measured_us = strtod(cells[3].text, NULL);
        lines[count++] = (line){test_format("%.*s", (int)record.size, at),
                                test_format("%.*s\1%.*s", (int)cells[0].size, cells[0].text,
                                            (int)cells[1].size, cells[1].text),
                                predicted_us > measured_us ? predicted_us : measured_us};
    }
    hp_csv_record_free(&record);
    CHECK(count > 1);
    qsort(lines + 1, count - 1, sizeof *lines, by_time_and_key);
    const char *sorted = "";
    for (size_t i = 0; i < count; i++)
        sorted = test_format("%s%s", sorted, lines[i].text);
    return sorted;
}

static const char *trace_of(const struct pair *pair) {
    return test_data(test_format("ascend/derived/%s.tc.json%s", pair->name, pair->packing));
}

static const char *table_of(const struct pair *pair) {
    return test_data(pair->table ? pair->table
                                 : test_format("ascend/real/%s.csv%s", pair->name, pair->packing));
}

static void every_expected_file_is_reproduced(void) {
    for (const struct pair *pair = pairs; pair < pairs + HP_COUNT(pairs); pair++) {
        printf("\n    %s ", pair->name);
        const char *expected =
            test_read(test_data(test_format("ascend/derived/%s.expected.csv", pair->name)), NULL);
        test_result result =
            HILPROF(0, "compare", "--tc-trace", trace_of(pair), "--prof-trace", table_of(pair));
        CHECK_TEXT(result.out, pair->has_ties ? with_ties_in_order(expected) : expected);
        CHECK_CONTAINS(result.err, pair->warning);
    }
}

/* The totals are those of the readers' own tests, which Python worked out. */
static void a_real_pair_keeps_every_run_and_pairs_its_communication(void) {
    const struct pair *pair = &pairs[6];
    yajl_val json = test_json(HILPROF(0, "compare", trace_of(pair), table_of(pair), "--json").out);
    CHECK_INT(test_json_int(json, "predicted/count"), 2411);
    CHECK_INT(test_json_int(json, "measured/count"), 2463);
    CHECK_INT(test_json_int(json, "measured/total_ns"), 651464360);
    size_t communication_rows = 0;
    for (size_t i = 0; i < test_json_count(json, "rows"); i++) {
        if (strncmp(test_json_text(json, test_format("rows/%zu/name", i)), "hcom_", 5) != 0)
            continue;
        communication_rows++;
        CHECK_TEXT(test_json_text(json, test_format("rows/%zu/match", i)), "name");
    }
    CHECK(communication_rows > 0);
}

TEST_MAIN(TEST(every_expected_file_is_reproduced),
          TEST(a_real_pair_keeps_every_run_and_pairs_its_communication))
