#include <string.h>

#include "host/formats/readers.h"
#include "host/select/launches.h"
#include "tests/support/check.h"
#include "tests/support/files.h"

static hp_launches table;

static void free_table(void *unused) {
    (void)unused;
    hp_launches_free(&table);
    table = (hp_launches){0};
}

/* Adds an Nsight Compute file with these rows, and returns its error or its first warning. */
static const char *add(const char *rows) {
    if (table.columns.count == 0)
        test_defer(free_table, NULL);
    test_write("m.csv", test_format("ID,Kernel Name,Metric Name,Metric Unit,Metric Value,Grid Size,"
                                    "Block Size\n%s",
                                    rows));
    hp_error error;
    hp_trace *trace = hp_trace_open("m.csv", &error);
    CHECK_OK(trace, &error);
    const char *said = "";
    if (!hp_launches_add(&table, trace, &error))
        said = test_format("error: %s", error.message);
    else if (trace->warnings.count > 0)
        said = test_format("%s", hp_trace_text(trace, trace->warnings.items[0]));
    hp_trace_close(trace);
    return said;
}

static const char *column(const char *name) {
    uint32_t index = hp_launches_find_column(&table, name, strlen(name));
    CHECK(index != HP_NONE);
    const hp_launch_column *found = &table.columns.items[index];
    CHECK_INT(found->values.count, table.names.count);
    const char *text = "";
    for (size_t i = 0; i < found->values.count; i++)
        text = test_format("%s%g ", text, found->values.items[i]);
    return test_format("%s(%zu missing)", text, found->missing);
}

static void files_of_one_metric_each_join_side_by_side(void) {
    CHECK_TEXT(add("0,f,a__x,,1\n1,g,a__x,,2\n"), "");
    CHECK_TEXT(add("0,f,a__y,Kbyte,3\n1,g,a__y,,n/a\n"), "");
    CHECK_TEXT(add("0,f,a__z,,n/a\n1,g,a__z,,n/a\n"), "");
    CHECK_TEXT(add("0,f,Duration,us,5\n1,g,Duration,us,6\n"), "");
    CHECK_TEXT(column("a__x"), "1 2 (0 missing)");
    CHECK_TEXT(column("a__y"), "3000 0 (1 missing)");
    CHECK_TEXT(column("duration_ns"), "5000 6000 (0 missing)");
}

static void a_metric_that_every_file_has_comes_from_the_first(void) {
    add("0,f,a__x,,1\n0,f,Duration,ns,10\n");
    CHECK_TEXT(add("0,f,a__y,,2\n0,f,Duration,ns,11\n"), "");
    CHECK_TEXT(column("duration_ns"), "10 (0 missing)");
    CHECK_TEXT(column("a__y"), "2 (0 missing)");
}

static void cycles_and_their_rate_in_two_files_give_the_duration(void) {
    add("0,f,sm__cycles_elapsed.avg,cycle,3000\n");
    add("0,f,sm__cycles_elapsed.avg.per_second,cycle/nsecond,1.5\n");
    CHECK_TEXT(column("duration_ns"), "2000 (0 missing)");
}

static void each_part_of_a_run_is_joined_by_itself(void) {
    add("0,forward,a__x,,1\n");
    add("0,forward,a__y,,2\n");
    CHECK_TEXT(add("0,back,a__x,,3\n1,step,a__x,,4\n"), "");
    CHECK_TEXT(add("0,back,a__y,,5\n1,step,a__y,,6\n"), "");
    CHECK_TEXT(add("0,back,a__z,,7\n1,step,a__z,,8\n"), "");
    CHECK_TEXT(column("a__x"), "1 3 4 (0 missing)");
    CHECK_TEXT(column("a__y"), "2 5 6 (0 missing)");
    CHECK_TEXT(column("a__z"), "0 7 8 (1 missing)");
}

static void the_same_metrics_again_are_further_launches(void) {
    add("0,f,a__x,,1\n");
    CHECK_CONTAINS(add("0,f,a__x,,2\n"), "they count as further launches");
    CHECK_TEXT(column("a__x"), "1 2 (0 missing)");
}

static void another_metric_of_other_launches_is_refused(void) {
    add("0,f,a__x,,1,\"(2,1,1)\",\"(32,1,1)\"\n");
    CHECK_CONTAINS(add("0,g,a__y,,1\n"), "error: m.csv: it has other metrics");
    CHECK_CONTAINS(add("0,g,a__y,,1\n"), "launch 1 is \"g\" and not \"f\"");
    CHECK_CONTAINS(add("0,f,a__y,,1\n1,f,a__y,,1\n"), "it has 2 launches and not 1");
    CHECK_CONTAINS(add("0,f,a__y,,1,\"(4,1,1)\",\"(32,1,1)\"\n"), "a grid_x of 4 and not 2");
    CHECK_CONTAINS(add("0,g,a__x,,1\n0,g,a__y,,1\n"), "m.csv: not joined with the file before");
}

TEST_MAIN(TEST(files_of_one_metric_each_join_side_by_side),
          TEST(a_metric_that_every_file_has_comes_from_the_first),
          TEST(cycles_and_their_rate_in_two_files_give_the_duration),
          TEST(each_part_of_a_run_is_joined_by_itself),
          TEST(the_same_metrics_again_are_further_launches),
          TEST(another_metric_of_other_launches_is_refused))
