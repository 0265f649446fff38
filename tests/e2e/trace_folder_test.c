#include <string.h>
#include <unistd.h>

#include "tests/support/accel_sim.h"
#include "tests/support/check.h"
#include "tests/support/files.h"
#include "tests/support/json.h"
#include "tests/support/process.h"

#define SELECT(status, ...) HILPROF(status, "select", "profile.csv", "-o", "out", __VA_ARGS__)
#define LIST test_read("t/kernelslist.g", NULL)
#define COPY "MemcpyHtoD,0x00007f4e34a00000,"

static void the_list_keeps_its_order_and_its_copies_but_for_trailing_ones(void) {
    test_write_traces("t", ".traceg", 1);
    RUN(0, "sed", "-i", "-e", "1i" COPY "1", "-e", "3i" COPY "2", "-e", "4i" COPY "3",
        "t/kernelslist.g");
    RUN(0, "sed", "-i", "s/$/\r/", "t/kernelslist.g");
    const char *original = LIST;
    for (int run = 0; run < 2; run++) {
        CHECK_CONTAINS(SELECT(0, "--traces", "t").out, "DYNAMIC_KERNEL_RANGE=\"1-3\"\n");
        CHECK_TEXT(LIST, COPY "1\nkernel-1.traceg\nkernel-2.traceg\n" COPY "2\nkernel-3.traceg\n");
        CHECK_TEXT(test_read("t/kernelslist.old.g", NULL), original);
    }
    CHECK(test_exists("t/kernel-30.traceg"));
}

static void json_has_the_range_to_trace(void) {
    test_write_traces("t", ".traceg", 1);
    yajl_val json = test_json(SELECT(0, "--traces", "t", "--json").out);
    CHECK_TEXT(test_json_text(json, "dynamic_kernel_range"), "1-3");
    CHECK_CONTAINS(SELECT(0, "--json").out, "\"dynamic_kernel_range\": null");
}

static void warming_lists_a_predecessor_or_a_repeat(void) {
    test_write_traces("t", "-ctx_0x2a.traceg", 1);
    SELECT(0, "--traces", "t", "--warm", "self");
    CHECK_TEXT(LIST,
               "kernel-1-ctx_0x2a.traceg\nkernel-2-ctx_0x2a.traceg\nkernel-2-ctx_0x2a.traceg\n"
               "kernel-3-ctx_0x2a.traceg\nkernel-3-ctx_0x2a.traceg\n");
    RUN(0, "sed", "-i", "21s/100$/50000/", "profile.csv");
    CHECK_CONTAINS(SELECT(0, "--traces", "t", "--warm", "predecessor").out, " 19-20\"");
    CHECK_CONTAINS(LIST, "kernel-19-ctx_0x2a.traceg\nkernel-20-ctx_0x2a.traceg\n");
}

static void traces_that_start_at_another_number_pair_by_position_and_still_project(void) {
    test_write_traces("t", ".traceg", 2);
    CHECK_CONTAINS(SELECT(0, "--traces", "t").out, "=\"2-4\"");
    test_write("log", RUN(0, STAND_IN("simulator.sh"), "-trace", "t/kernelslist.g").out);
    CHECK_CONTAINS(HILPROF(0, "project", "out", "log", "--csv").out, "gpu_sim_cycle,98000,");
    SELECT(0, "--seed", "1");
    CHECK(!test_exists("out/kernel_traces.csv"));
}

static void expect_refusal(const char *cause) {
    const char *before = RUN(0, "sh", "-c", "ls; cksum t/*").out;
    CHECK_CONTAINS(SELECT(2, "--traces", "t", "--sample-delete").err, cause);
    CHECK_TEXT(RUN(0, "sh", "-c", "ls; cksum t/*").out, before);
}

static void traces_of_another_run_change_nothing(void) {
    test_write_traces("t", ".traceg", 1);
    RUN(0, "cp", "t/kernel-1.traceg", "t/kernel-17.traceg");
    expect_refusal("launch 17 of the profile");
    test_write_traces("t", ".traceg", 1);
    RUN(0, "sed", "-i", "1s/$/,#blocks/; 2,$s/$/,7/", "profile.csv");
    expect_refusal("has 6 thread blocks");
    test_write_traces("t", ".traceg", 1);
    RUN(0, "sed", "-i", "$d", "t/kernelslist.g");
    expect_refusal("30 launches and t/kernelslist.g has 29");
    test_write_traces("t", ".traceg", 1);
    RUN(0, "sed", "-i", "$d", "profile.csv");
    expect_refusal("29 launches and t/kernelslist.g has 30");
}

static void a_stale_saved_list_or_a_lost_trace_changes_nothing(void) {
    test_write_traces("t", ".traceg", 1);
    SELECT(0, "--traces", "t");
    CHECK(unlink("t/kernel-2.traceg") == 0);
    expect_refusal("t/kernel-2.traceg: No such file");
    test_write_traces("t", "-ctx_0x2b.traceg", 1);
    expect_refusal("kernelslist.old.g is stale");
}

static void a_shorter_run_under_the_same_names_makes_the_saved_list_stale(void) {
    test_write_traces("t", ".traceg", 1);
    SELECT(0, "--traces", "t");
    RUN(0, "touch", "-d", "yesterday", "t/kernelslist.old.g");
    RUN(0, "sh", "-c", "head -n 24 t/kernelslist.old.g >t/kernelslist.g");
    expect_refusal("the 24 traces in kernelslist.g were written after it");
}

static void compressed_headers_are_read_and_unreadable_ones_warned_of(void) {
    test_write_traces("t", ".traceg.xz", 1);
    RUN(0, "sh", "-c", "xz -0 <t/kernel-1.traceg.xz >packed && mv packed t/kernel-4.traceg.xz");
    test_write("t/kernel-9.traceg.xz", "\x89 opaque");
    CHECK_CONTAINS(SELECT(0, "--traces", "t").err, "1 of 30 traces could not be checked");
    RUN(0, "cp", "t/kernel-4.traceg.xz", "t/kernel-5.traceg.xz");
    CHECK_CONTAINS(SELECT(2, "--traces", "t").err, "launch 5");
}

static void deleting_takes_only_unchosen_traces_that_the_list_names_in_its_folder(void) {
    test_write_traces("t", ".traceg", 1);
    RUN(0, "sh", "-ec",
        "cd t; touch notes kernel-99.traceg kernel-4.trace; mkdir kernels\n"
        "mv kernel-7.traceg kernel-8.traceg ..; ln -s ../kernel-8.traceg .\n"
        "sed -i '7s|^|kernels/../../|' kernelslist.g; ln -sf kernel-4.traceg kernel-1.traceg");
    CHECK_CONTAINS(SELECT(0, "--traces", "t", "--sample-delete").out, "Deleted 25 other traces");
    CHECK_TEXT(
        RUN(0, "env", "LC_ALL=C", "ls", "t").out,
        "kernel-1.traceg\nkernel-2.traceg\nkernel-3.traceg\nkernel-4.trace\nkernel-4.traceg\n"
        "kernel-99.traceg\nkernels\nkernelslist.g\nkernelslist.old.g\nnotes\n");
    CHECK(test_exists("kernel-7.traceg") && test_exists("kernel-8.traceg"));
    SELECT(0, "--traces", "t", "--sample-delete");
    CHECK_CONTAINS(SELECT(2, "--sample-delete").err, "needs --traces");
}

static void nothing_is_deleted_if_the_new_list_cannot_be_written(void) {
    test_write_traces("t", ".traceg", 1);
    CHECK(symlink("kernelslist.g", "t/kernelslist.old.g") == 0);
    SELECT(2, "--traces", "t", "--sample-delete");
    CHECK_INT(test_count_in("t/kernelslist.g", "kernel-"), TEST_LAUNCHES);
    CHECK(test_exists("t/kernel-30.traceg"));
}

TEST_MAIN(TEST(the_list_keeps_its_order_and_its_copies_but_for_trailing_ones),
          TEST(json_has_the_range_to_trace), TEST(warming_lists_a_predecessor_or_a_repeat),
          TEST(traces_that_start_at_another_number_pair_by_position_and_still_project),
          TEST(traces_of_another_run_change_nothing),
          TEST(a_stale_saved_list_or_a_lost_trace_changes_nothing),
          TEST(a_shorter_run_under_the_same_names_makes_the_saved_list_stale),
          TEST(compressed_headers_are_read_and_unreadable_ones_warned_of),
          TEST(deleting_takes_only_unchosen_traces_that_the_list_names_in_its_folder),
          TEST(nothing_is_deleted_if_the_new_list_cannot_be_written))
