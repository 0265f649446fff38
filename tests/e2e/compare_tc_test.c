/* `compare --tc-trace`, above all on input that stops the script which it replaces. */
#include <string.h>

#include "tests/support/check.h"
#include "tests/support/files.h"
#include "tests/support/process.h"
#include "tests/support/quoted.h"

#define HEADER                                                                                     \
    "kernel_type,shape_key,tc_dur_us,prof_dur_us,delta_pct,tc_count,prof_count,source\r\n"
#define COLUMNS "Type,Start Time(us),Duration(us),Input Shapes\n"
#define NO_EVENTS "{`traceEvents`:[]}"
#define ONE_ADD                                                                                    \
    "[{`ph`:`X`,`dur`:3,`args`:{`kernel_type`:`Add`,`simulation_shapes`:`[[4, "                    \
    "2]]`,`source`:`S`}}]"

/* `out` is without its header. */
static test_result compare(int status, const char *trace, const char *table) {
    test_result result =
        HILPROF(status, "compare", "--tc-trace", test_write_quoted("t.json", trace), "--prof-trace",
                test_write_quoted("k.csv", table));
    if (status == 0) {
        CHECK(strncmp(result.out, HEADER, strlen(HEADER)) == 0);
        result.out += strlen(HEADER);
    }
    return result;
}

static void an_output_file_is_announced_in_the_scripts_words(void) {
    CHECK_TEXT(compare(0, ONE_ADD, COLUMNS "Add,1,2.4,```4,2```\n").err, "");
    CHECK_TEXT(
        HILPROF(0, "compare", "--tc-trace=t.json", "--prof-trace=k.csv", "--output", "o.csv").out,
        "Generated 1 per-shape comparison rows \u2192 o.csv\n");
    CHECK_TEXT(test_read("o.csv", NULL), HEADER "Add,\"4,2\",3.0,2.4,25.0,1,1,S\r\n");
}

static void ties_go_by_type_and_then_by_shape(void) {
    CHECK_TEXT(compare(0, NO_EVENTS, COLUMNS "b,1,1.004,1\na,1,1,2\na,1,1.001,10\nB,1,1,1\n").out,
               "B,1,0,1.0,-100.0,0,1,\r\na,10,0,1.0,-100.0,0,1,\r\n"
               "a,2,0,1.0,-100.0,0,1,\r\nb,1,0,1.0,-100.0,0,1,\r\n");
}

/* The expected texts are Python's repr(round(x, 2)). */
static void numbers_are_rounded_and_spelled_as_in_python(void) {
    static const char *const cases[][2] = {
        {"2.675", "2.67"},     {"0.125", "0.12"},
        {"0.375", "0.38"},     {"0.004", "0.0"},
        {"1e2", "100.0"},      {"123456789012345.678", "123456789012345.67"},
        {"1.5e16", "1.5e+16"}, {"9999999999999998", "9999999999999998.0"}};
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++)
        CHECK_TEXT(compare(0, NO_EVENTS, test_format(COLUMNS "a,1,%s,\n", cases[i][0])).out,
                   test_format("a,,0,%s,-100.0,0,1,\r\n", cases[i][1]));
}

static void a_communication_call_counts_once_with_its_longest_row(void) {
    test_result result =
        compare(0, NO_EVENTS,
                COLUMNS "hcom_a,1764246877077100.100,5,N/A\n"
                        "hcom_a,1764246877077100.900,1,N/A\n"
                        "hcom_a,1764246877077100.800,7,N/A\n"
                        "hcom_a,N/A,10,N/A\nhcom_a,N/A,20,N/A\nhcom_a,inf,40,N/A\n");
    CHECK_TEXT(result.out, "hcom_a,N/A,0,78.0,-100.0,0,5,\r\n");
    CHECK_CONTAINS(result.err, "k.csv:4: communication rows that start in the same microsecond");
}

static void traces_that_stop_the_script_are_read(void) {
    test_result result =
        compare(0,
                "\xEF\xBB\xBF[{`ph`:`X`,`args`:null},"
                "{`ph`:`X`,`dur`:`4`,`args`:{`kernel_type`:`A`,`simulation_shapes`:`[1, 2]`}},"
                "{`ph`:`X`,`args`:{`kernel_type`:`B,C`,`simulation_shapes`:[[3,4],[5]],"
                "`sub_kernel_durations`:`[('B', '2.5')]`}},",
                COLUMNS "A,N/A,2,`1,2`\nA,1,N/A,`1,2`\n");
    CHECK_TEXT(result.out, "A,\"1,2\",4.0,2.0,100.0,1,1,\r\nB,\"3,4;5\",2.5,0,inf,1,0,\r\n");
    CHECK_CONTAINS(result.err, "k.csv:3: skipped a row with no finite duration (1 row in all)");
}

static void a_table_saved_another_way_gives_the_same_bytes(void) {
    static const char *const tables[] = {
        "Run 7\r\n\r\ninput shapes; TYPE ;duration "
        "(us)\r\n4,2;Add;1,125\r\n;;\r\n4,2;Add;1,275\r\n",
        "Type\tDuration(us)\tInput Shapes\nAdd\t1,200\t4,2\nAdd\t1,2\t4,2\n",
        COLUMNS "Add,1764246877077100.100,`1,200`,`4,2`\nAdd,1764246877077200.5,`1,2`,`4,2`\n",
        COLUMNS "Add,1,1.2,`4,2`\n" COLUMNS "Add,2,1.2,`4,2`"};
    for (size_t i = 0; i < sizeof tables / sizeof tables[0]; i++)
        CHECK_TEXT(compare(0, ONE_ADD, tables[i]).out, "Add,\"4,2\",3.0,2.4,25.0,1,2,S\r\n");
}

static void what_would_mislead_gives_a_warning(void) {
    CHECK_CONTAINS(compare(0, ONE_ADD, "Step Id,Type,Duration(us)\n1,a,1\n2,a,1\n").err,
                   "k.csv:3: rows of another Step Id");
    CHECK_CONTAINS(compare(0, ONE_ADD, COLUMNS "=cmd(),1,1,\n").err, "a spreadsheet would run it");
    CHECK_CONTAINS(compare(0, ONE_ADD, COLUMNS "a,1,-1,\n").err, "a duration is negative");
    CHECK_CONTAINS(compare(0, ONE_ADD, COLUMNS).err, "a header and no rows");
    CHECK_CONTAINS(compare(0, NO_EVENTS, COLUMNS).err, "nothing is predicted");
}

static void what_cannot_be_read_is_an_error_and_leaves_no_output(void) {
    CHECK_CONTAINS(compare(2, ONE_ADD, COLUMNS "a,1,1,\na,1,fast,\n").err,
                   "k.csv:3: \"Duration(us)\" is \"fast\", expected a number\n");
    CHECK_CONTAINS(compare(2, ONE_ADD, COLUMNS "a,1,`1,234`,\n").err, "with a decimal point");
    CHECK_CONTAINS(compare(2, ONE_ADD, "Type,Time\na,1\n").err, "k.csv: no header with");
    CHECK_CONTAINS(compare(2, COLUMNS, COLUMNS).err, "t.json:1: not valid JSON");
    HILPROF(2, "compare", "--tc-trace", "t.json", "--prof-trace", "k.csv", "--output", "o.csv");
    CHECK(!test_exists("o.csv"));
}

TEST_MAIN(TEST(an_output_file_is_announced_in_the_scripts_words),
          TEST(ties_go_by_type_and_then_by_shape),
          TEST(numbers_are_rounded_and_spelled_as_in_python),
          TEST(a_communication_call_counts_once_with_its_longest_row),
          TEST(traces_that_stop_the_script_are_read),
          TEST(a_table_saved_another_way_gives_the_same_bytes),
          TEST(what_would_mislead_gives_a_warning),
          TEST(what_cannot_be_read_is_an_error_and_leaves_no_output))
