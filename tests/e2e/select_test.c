#include <stdio.h>
#include <string.h>

#include "host/base/random.h"
#include "host/base/vec.h"
#include "tests/support/check.h"
#include "tests/support/files.h"
#include "tests/support/json.h"
#include "tests/support/process.h"

#define SELECT(...) test_json(HILPROF(0, "select", __VA_ARGS__, "-o", "out", "--json").out)

static void write_repeated(const char *path, const char *header, const char *rows, int times) {
    const char *text = header;
    for (int i = 0; i < times; i++)
        text = test_format("%s%s", text, rows);
    test_write(path, text);
}

/* Three kinds of launch, 10, 20 and 10 times. Only `misses` tells the two relus apart. */
static void write_network(void) {
    write_repeated("run.csv", "name,duration_ns,bytes,misses\n",
                   "conv,9000,500,1\nrelu,100,40,1\nrelu,100,40,7\n\"pool<2,2>\",700,900,1\n", 10);
}

static void each_kind_of_launch_gets_one_representative_and_the_files_say_which(void) {
    write_network();
    const char *out = HILPROF(0, "select", "run.csv", "-o", "a/b", "--ignore", "misses").out;
    CHECK_TEXT(test_read("a/b/clusters.csv", NULL),
               "cluster_id,kernel_count,representative_id,representative_name,weight\n"
               "1,10,1,conv,10\n2,20,2,relu,20\n3,10,4,\"pool<2,2>\",10\n");
    const char *kernels = test_read("a/b/kernels.csv", NULL);
    CHECK_CONTAINS(kernels,
                   "kernel_id,kernel_name,cluster_id,representative_id\n"
                   "1,conv,1,1\n2,relu,2,2\n3,relu,2,2\n4,\"pool<2,2>\",3,4\n5,conv,1,1\n");
    CHECK_TEXT(strstr(kernels, "\n39,"), "\n39,relu,2,2\n40,\"pool<2,2>\",3,4\n");
    CHECK_CONTAINS(out, "Selected 3 of 40 launches, a speed-up of 10.1x.");
    CHECK_CONTAINS(out, "700 ns  pool<2,2>\n");
    CHECK_CONTAINS(out, "60.0%  ignored\n");
}

static void every_column_has_its_error_whether_scored_ignored_or_neither(void) {
    write_network();
    yajl_val json = SELECT("run.csv", "--ignore", "misses");
    CHECK_TEXT(test_json_text(json, "origin"), "import");
    CHECK_NEAR(test_json_real(json, "speedup"), 99000.0 / 9800, 1e-12);
    CHECK_INT(test_json_count(json, "columns"), 3);
    CHECK_NEAR(test_json_real(json, "columns/1/projected"), 14800, 0);
    CHECK_NEAR(test_json_real(json, "columns/1/error_percent"), 0, 0);
    CHECK_TEXT(test_json_text(json, "columns/2/use"), "ignored");
    CHECK_NEAR(test_json_real(json, "columns/2/total"), 100, 0);
    CHECK_NEAR(test_json_real(json, "columns/2/projected"), 40, 0);
    CHECK_NEAR(test_json_real(json, "columns/2/error_percent"), 60, 1e-9);
}

static void the_score_is_the_named_column_else_l2_writes_else_duration(void) {
    write_network();
    CHECK_TEXT(test_json_text(SELECT("run.csv"), "score_column"), "duration_ns");
    write_repeated("gpu.csv", "name,duration_ns,lts__t_sectors_op_write.sum,x\n",
                   "a,1000,1,1\nb,10,500,2\nb,10,501,2\n", 10);
    yajl_val json = SELECT("gpu.csv");
    CHECK_TEXT(test_json_text(json, "score_column"), "lts__t_sectors_op_write.sum");
    CHECK_INT(test_json_count(json, "clusters"), 3);
    json = SELECT("gpu.csv", "--score", "x");
    CHECK_TEXT(test_json_text(json, "score_column"), "x");
    CHECK_INT(test_json_count(json, "clusters"), 2);
}

static void an_all_zero_score_column_gives_way_to_duration_with_a_warning(void) {
    write_repeated("run.csv", "name,duration_ns,lts__t_sectors_op_write.sum\n",
                   "a,1000,0\nb,10,0\nc,50,0\n", 10);
    test_result result = HILPROF(0, "select", "run.csv", "-o", "out");
    CHECK_CONTAINS(result.err, "so k is chosen on \"duration_ns\"");
    CHECK_CONTAINS(result.out, "Selected 3 of 30");
}

static void a_wrong_column_name_is_an_error_that_lists_the_columns(void) {
    write_network();
    CHECK_CONTAINS(HILPROF(2, "select", "run.csv", "-o", "out", "--score", "byte").err,
                   "no column \"byte\" to score on; the numeric columns are duration_ns, bytes, "
                   "misses\n");
    CHECK_CONTAINS(HILPROF(2, "select", "run.csv", "-o", "out", "--ignore", "bytes,hits").err,
                   "no column \"hits\" to ignore");
    CHECK_CONTAINS(
        HILPROF(2, "select", "run.csv", "-o", "out", "--ignore", "duration_ns, bytes,misses").err,
        "every column is ignored");
    CHECK(!test_exists("out"));
}

static void a_column_whose_name_has_a_comma_can_be_ignored(void) {
    test_write("run.csv", "name,duration_ns,read,\"read,l2\",x\na,1,1,1,1\nb,2,2,2,2\n");
    yajl_val json = SELECT("run.csv", "--ignore", "read,l2,x");
    CHECK_TEXT(test_json_text(json, "columns/1/use"), "feature");
    CHECK_TEXT(test_json_text(json, "columns/2/use"), "ignored");
    CHECK_TEXT(test_json_text(json, "columns/3/use"), "ignored");
}

static void files_join_in_order_with_columns_matched_by_name_and_gaps_as_zero(void) {
    test_write("a.csv", "name,duration_ns,x,y\nfirst,1,10,\nsecond,2,20,5\n");
    test_write("b.csv", "y,name,duration_ns\n7,third,3\n");
    yajl_val json = SELECT("b.csv", "a.csv");
    CHECK_TEXT(test_json_text(json, "method"), "all");
    CHECK_CONTAINS(test_read("out/kernels.csv", NULL), "1,third,1,1\n2,first,2,2\n3,second,3,3\n");
    CHECK_TEXT(test_json_text(json, "columns/1/name"), "y");
    CHECK_NEAR(test_json_real(json, "columns/1/total"), 12, 0);
    CHECK_INT(test_json_int(json, "columns/1/missing"), 1);
    CHECK_NEAR(test_json_real(json, "columns/2/total"), 30, 0);
}

static void an_empty_cell_in_the_first_row_does_not_move_its_column(void) {
    test_write("run.csv", "name,duration_ns,x,y\na,1,,3\nb,2,20,5\n");
    yajl_val json = SELECT("run.csv", "--ignore", "x");
    CHECK_TEXT(test_json_text(json, "columns/1/name"), "x");
    CHECK_TEXT(test_json_text(json, "columns/1/use"), "ignored");
    CHECK_NEAR(test_json_real(json, "columns/1/total"), 20, 0);
}

static void constant_empty_duplicate_and_garbage_columns_leave_the_kinds_apart(void) {
    write_repeated("run.csv", "name,duration_ns,same,none,x,x,garbage\n",
                   "a,1000,4,,1,1,18446744073709551615\nb,10,4,,9,9,1e308\nc,300,4,,5,5,-1e308\n"
                   "c,300,4,,5,5,-1e308\n",
                   10);
    yajl_val json = SELECT("run.csv");
    CHECK_CONTAINS(test_read("out/clusters.csv", NULL), "1,10,1,a,10\n2,10,2,b,10\n3,20,3,c,20\n");
    CHECK_TEXT(test_json_text(json, "columns/1/use"), "constant");
    for (size_t i = 0; i < test_json_count(json, "columns"); i++)
        CHECK_NEAR(test_json_real(json, test_format("columns/%zu/error_percent", i)), 0, 1e-9);
}

static void no_launches_is_an_error_that_leaves_an_earlier_selection_alone(void) {
    write_network();
    HILPROF(0, "select", "run.csv", "-o", "out");
    const char *before = test_read("out/clusters.csv", NULL);
    test_write("empty.csv", "name,duration_ns\n");
    CHECK_CONTAINS(HILPROF(2, "select", "empty.csv", "-o", "out").err,
                   "empty.csv: no kernel launches");
    CHECK_TEXT(test_read("out/clusters.csv", NULL), before);
}

static void an_input_is_never_overwritten_and_neither_file_appears_alone(void) {
    test_write("kernels.csv", "name,duration_ns\na,1\n");
    HILPROF(2, "select", "kernels.csv", "-o", ".");
    CHECK_TEXT(test_read("kernels.csv", NULL), "name,duration_ns\na,1\n");
    RUN(0, "mkdir", "-p", "out/clusters.csv");
    CHECK_CONTAINS(HILPROF(2, "select", "kernels.csv", "-o", "out").err, "out/clusters.csv");
    CHECK(!test_exists("out/kernels.csv"));
    CHECK_CONTAINS(HILPROF(2, "select", "kernels.csv").err, "-o DIR");
}

static void a_captures_launches_are_in_start_order_and_carry_their_work_counters(void) {
    HILPROF(0, "record", "board:native", "-o", "run.hpc");
    yajl_val json = SELECT("run.hpc");
    yajl_val info = test_json(HILPROF(0, "info", "run.hpc", "--json").out);
    CHECK_INT(test_json_int(json, "launches"), test_json_int(info, "kernels"));
    CHECK(test_json_count(json, "columns") > 1);
    CHECK(test_json_real(json, "columns/1/total") > 0);

    /* Each name gets the start time of its place, so that kernels that tie may come either way. */
    HILPROF(0, "export", "run.hpc", "--to", "csv", "-o", "run.csv");
    RUN(0, "sh", "-ec",
        "grep ,kernel, run.csv | sed 's/\"[^\"]*\"//' | cut -d, -f4,7 | sort > exported;"
        "cut -d, -f2 exported | sort -n > starts;"
        "tail -n +2 out/kernels.csv | cut -d, -f2 | paste -d, - starts | sort | cmp - exported");
}

/* Noise has no clusters, so the least change in the arithmetic moves the result. One-hot columns
 * have axes of equal variance, and many launches that are equally near a centre. */
static void write_delicate(const char *path, int rows, int columns, bool one_hot) {
    hp_random random = {9};
    const char *header = "name,duration_ns";
    for (int column = 0; column < columns; column++)
        header = test_format("%s,c%d", header, column);
    FILE *file = fopen(path, "w");
    CHECK(file);
    fputs(header, file);
    for (int row = 0; row < rows; row++) {
        fprintf(file, "\nk,%d", one_hot ? 1 : (int)hp_random_below(&random, 1000));
        for (int column = 0; column < columns; column++)
            fprintf(file, ",%.4g", one_hot ? row % columns == column : hp_random_unit(&random));
    }
    CHECK_INT(fclose(file), 0);
}

static const char *all_output(const char *setting, const char *path, const char *seed) {
    test_result result = RUN(0, "env", setting, (HILPROF_PROGRAM), "select", path, "-o", "out",
                             "--json", "--seed", seed);
    return test_format("%s%s%s", result.out, test_read("out/clusters.csv", NULL),
                       test_read("out/kernels.csv", NULL));
}

static void a_seed_gives_the_same_bytes_with_any_threads_and_blas_kernels(void) {
    /* Every x86-64 runs Prescott's kernels; elsewhere OpenBLAS passes over the name. */
    const char *const settings[] = {"OPENBLAS_NUM_THREADS=4", "OPENBLAS_CORETYPE=Prescott"};
    const char *const tables[] = {"noise.csv", "wide.csv", "one-hot.csv"};
    write_delicate(tables[0], 1500, 12, false);
    write_delicate(tables[1], 40, 100, false);
    write_delicate(tables[2], 300, 30, true);
    for (size_t i = 0; i < HP_COUNT(tables); i++) {
        const char *expected = all_output("OPENBLAS_NUM_THREADS=1", tables[i], "1");
        for (size_t j = 0; j < HP_COUNT(settings); j++)
            CHECK_TEXT(all_output(settings[j], tables[i], "1"), expected);
        const char *other = all_output(settings[0], tables[i], "2");
        CHECK(strcmp(strstr(other, "\nkernel_id"), strstr(expected, "\nkernel_id")) != 0);
    }
}

TEST_MAIN(TEST(each_kind_of_launch_gets_one_representative_and_the_files_say_which),
          TEST(every_column_has_its_error_whether_scored_ignored_or_neither),
          TEST(the_score_is_the_named_column_else_l2_writes_else_duration),
          TEST(an_all_zero_score_column_gives_way_to_duration_with_a_warning),
          TEST(a_wrong_column_name_is_an_error_that_lists_the_columns),
          TEST(a_column_whose_name_has_a_comma_can_be_ignored),
          TEST(files_join_in_order_with_columns_matched_by_name_and_gaps_as_zero),
          TEST(an_empty_cell_in_the_first_row_does_not_move_its_column),
          TEST(constant_empty_duplicate_and_garbage_columns_leave_the_kinds_apart),
          TEST(no_launches_is_an_error_that_leaves_an_earlier_selection_alone),
          TEST(an_input_is_never_overwritten_and_neither_file_appears_alone),
          TEST(a_captures_launches_are_in_start_order_and_carry_their_work_counters),
          TEST(a_seed_gives_the_same_bytes_with_any_threads_and_blas_kernels))
