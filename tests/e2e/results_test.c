/* info, stats and export, as a user runs them. */
#include "tests/support/check.h"
#include "tests/support/files.h"
#include "tests/support/json.h"
#include "tests/support/process.h"

static const char *const table = "name,duration_ns\nrelu,10\nconv,2000\nrelu,30\n";

static test_result in_shell(int status, const char *script) {
    return RUN(status, "sh", "-c", script, (HILPROF_PROGRAM));
}

static void info_describes_a_table(void) {
    test_write("in.csv", table);
    CHECK_CONTAINS(HILPROF(0, "info", "in.csv").out, "Kernel runs     3\n");
    yajl_val root = test_json(HILPROF(0, "info", "in.csv", "--json").out);
    CHECK_TEXT(test_json_text(root, "origin"), "import");
    CHECK_INT(test_json_int(root, "kernels"), 3);
    CHECK(test_json_bool(root, "complete"));
}

static void stats_gives_the_same_figures_in_each_style(void) {
    test_write("in.csv", table);
    CHECK_CONTAINS(HILPROF(0, "stats", "in.csv").out, "relu      2    40 ns   2.0%    20 ns");
    CHECK_CONTAINS(HILPROF(0, "stats", "in.csv", "--csv").out, "\nrelu,2,40,20,10,10,30,30,30,,,,");
    yajl_val root = test_json(HILPROF(0, "stats", "in.csv", "--json").out);
    CHECK_TEXT(test_json_text(root, "rows/1/name"), "relu");
    CHECK_INT(test_json_int(root, "rows/1/total_ns"), 40);
}

static void stats_follows_by_and_kind(void) {
    test_write("in.csv", table);
    yajl_val root = test_json(HILPROF(0, "stats", "in.csv", "--by", "lane", "--json").out);
    CHECK_INT(test_json_int(root, "rows/0/total_ns"), 2040);
    root = test_json(HILPROF(0, "stats", "in.csv", "--kind", "zone", "--json").out);
    CHECK_INT(test_json_count(root, "rows"), 0);
    root = test_json(HILPROF(0, "stats", "in.csv", "--kind", "all", "--json").out);
    CHECK_INT(test_json_count(root, "rows"), 2);
}

static void export_writes_a_file_or_standard_output(void) {
    test_write("in.csv", table);
    yajl_val root =
        test_json(HILPROF(0, "export", "in.csv", "--to", "csv", "-o", "out.csv", "--json").out);
    CHECK_INT(test_json_int(root, "spans"), 3);
    CHECK_TEXT(test_json_text(root, "output"), "out.csv");
    const char *saved = test_read("out.csv", NULL);
    CHECK_CONTAINS(saved, ",kernel,conv,,,,,,,2000,,0,import\n");
    CHECK_TEXT(HILPROF(0, "export", "in.csv", "--to", "csv", "-o", "-").out, saved);

    /* A link of our own, like /dev/stdout, which a faulty export could not harm. */
    test_write("log", "before\n");
    in_shell(0, "ln -s /proc/self/fd/1 stdout && \"$0\" export in.csv --to csv -o stdout >>log");
    CHECK_TEXT(test_read("log", NULL), test_format("before\n%s", saved));
}

static void export_never_overwrites_its_input(void) {
    test_write("in.csv", table);
    const char *refusal = "would overwrite the input";
    CHECK_CONTAINS(HILPROF(2, "export", "in.csv", "--to", "csv", "-o", "./in.csv").err, refusal);
    CHECK_CONTAINS(in_shell(2, "\"$0\" export - --to csv -o in.csv <in.csv").err, refusal);
    CHECK_CONTAINS(in_shell(2, "\"$0\" export in.csv --to csv -o - >>in.csv").err, refusal);
    CHECK_TEXT(test_read("in.csv", NULL), table);
}

static void a_bad_row_leaves_the_earlier_export_in_place(void) {
    test_write("in.csv", test_format("%sconv,fast\n", table));
    test_write("out", "earlier");
    CHECK_CONTAINS(HILPROF(2, "export", "in.csv", "--to", "csv", "-o", "out").err, "in.csv:5:");
    CHECK_CONTAINS(HILPROF(2, "export", "in.csv", "--to", "chrome", "-o", "out").err, "in.csv:5:");
    CHECK_TEXT(test_read("out", NULL), "earlier");
}

static void a_full_disk_is_an_error(void) {
    test_write("in.csv", table);
    const char *cause = "standard output: cannot write: No space left on device";
    CHECK_CONTAINS(in_shell(2, "\"$0\" info in.csv >/dev/full").err, cause);
    CHECK_CONTAINS(in_shell(2, "\"$0\" stats in.csv >/dev/full").err, cause);
    CHECK_CONTAINS(in_shell(2, "\"$0\" export in.csv --to chrome -o - >/dev/full").err, cause);
}

static void wrong_usage_says_what_is_expected(void) {
    test_write("in.csv", table);
    CHECK_CONTAINS(HILPROF(2, "stats", "in.csv", "--by", "core").err, "kernel, shape or lane");
    CHECK_CONTAINS(HILPROF(2, "stats", "in.csv", "--kind", "task").err, "submit, phase or all");
    CHECK_CONTAINS(HILPROF(2, "stats", "in.csv", "--csv", "--json").err, "not both");
    CHECK_CONTAINS(HILPROF(2, "export", "in.csv", "-o", "out").err, "--to is missing");
    CHECK_CONTAINS(HILPROF(2, "export", "in.csv", "--to", "csv").err, "-o is missing");
    CHECK_CONTAINS(HILPROF(2, "export", "in.csv", "--to", "pdf", "-o", "out").err,
                   "hilprof writes chrome, ");
    CHECK_CONTAINS(HILPROF(2, "export", "in.csv", "--to", "csv", "-o", "-", "--json").err,
                   "-o must name a file");
    CHECK(!test_exists("out"));
}

TEST_MAIN(TEST(info_describes_a_table), TEST(stats_gives_the_same_figures_in_each_style),
          TEST(stats_follows_by_and_kind), TEST(export_writes_a_file_or_standard_output),
          TEST(export_never_overwrites_its_input),
          TEST(a_bad_row_leaves_the_earlier_export_in_place), TEST(a_full_disk_is_an_error),
          TEST(wrong_usage_says_what_is_expected))
