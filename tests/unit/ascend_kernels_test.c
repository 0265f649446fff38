#include "tests/support/check.h"
#include "tests/support/reading.h"

static test_reading read_ascend(const char *text) {
    test_reading read = test_read_table(text);
    CHECK_TEXT(read.error, "");
    CHECK_TEXT(read.format, "ascend");
    return read;
}

static test_reading read_times(const char *rows) {
    return read_ascend(test_format("Type,Start Time(us),Duration(us)\n%s", rows));
}

static void a_row_gives_exact_times_a_shape_labels_and_counters(void) {
    test_reading read =
        read_ascend("Step Id,Task ID,Name,Type,Start Time(us),Duration(us),Wait Time(us),Block Dim,"
                    "Input Shapes,Output Shapes,aic_mac_ratio\n"
                    "3,71,mm_1,MatMul,\"1700000000000000.001\t\",12.345,0.5,20,\"\"\"8,4;;4\"\"\","
                    "\"\"\"128,256\"\"\",0.75\n"
                    "3,N/A,hcom_x_1,hcom_x_,1700000000000020.999\t,7,1,0,N/A,N/A,N/A\n");
    CHECK_TEXT(read.spans, "MatMul[8,4;;4] 1700000000000000001+12345 #Step Id=3 #Task ID=71 "
                           "Name='mm_1' #Wait Time(us)=0.5 Block Dim=20 Output Shapes='128,256' "
                           "aic_mac_ratio=0.75\n"
                           "hcom_x_ 1700000000000020999+7000 #Step Id=3 Name='hcom_x_1' "
                           "#Wait Time(us)=1 Block Dim=0\n");
    CHECK_TEXT(read.warnings, "");
}

static void an_op_summary_without_types_is_named_by_name(void) {
    test_reading read = read_ascend("Op Name,OP Type,Task Type,Task Start Time(us),"
                                    "Task Duration(us)\nadd_7,N/A,AI_CPU,5,2\nN/A,N/A,N/A,N/A,3\n");
    CHECK_TEXT(read.spans, "add_7 5000+2000 Op Name='add_7' Task Type='AI_CPU'\nunnamed 3000\n");
    CHECK_CONTAINS(read.warnings, "t.csv:3: a kernel with neither type nor name");
}

static void a_lane_is_a_stream_or_else_a_kind_of_core(void) {
    CHECK_TEXT(read_ascend("Device_id,Stream ID,Accelerator Core,Type,Duration(us)\n"
                           "0,2,AI_CORE,a,1\n1,2,AI_CORE,a,1\n0,2.0,AI_CPU,a,1\n"
                           "0,N/A,HCCL,a,1\nN/A,N/A,N/A,a,1\n")
                   .lanes,
               "npu 0/stream 2\nnpu 1/stream 2\nnpu 0/stream 2\nnpu 0/HCCL\nnpu/kernels\n");
}

static void starts_that_a_spreadsheet_rounded_are_dropped(void) {
    static const char *const starts[] = {"1.69512E+15", "1695120000000000", "1.69511537871366E+15"};
    for (size_t i = 0; i < HP_COUNT(starts); i++) {
        test_reading read = read_times(test_format("a,%s,1\n", starts[i]));
        CHECK_TEXT(read.spans, "a 1000\n");
        CHECK_CONTAINS(read.warnings, "t.csv:2: dropped a start time");
    }
    CHECK_CONTAINS(read_times("a,1695115378713660,1\na,1695115378713670,1\na,1695115378713690,1\n"
                              "a,1695115378713710,1\na,1695115378713720,1\na,1695115378713750,1\n")
                       .warnings,
                   "(6 rows in all)");
}

static void starts_with_all_their_digits_are_kept(void) {
    CHECK_TEXT(read_times("a,1695115378713660,1\nb,1.695115378713661e+15,1\nc,2e3,1\n").spans,
               "a 1695115378713660000+1000\nb 1695115378713661000+1000\nc 2000000+1000\n");
}

static void starts_left_as_text_do_not_turn_decimal_commas_into_thousands(void) {
    CHECK_TEXT(
        read_ascend("Type;Start Time(us);Duration(us)\na;1700000000000000.001\t;50,621\n").spans,
        "a 1700000000000000001+50621\n");
}

static void a_row_that_lost_a_cell_keeps_no_shifted_values(void) {
    test_reading read = read_ascend("Type,Duration(us),Wait Time(us),Block Dim,HF32 Eligible,"
                                    "Input Shapes,Input Formats\na,1,8,NO,\"\"\"4\"\"\",ND\n");
    CHECK_TEXT(read.spans, "a 1000\n");
    CHECK_CONTAINS(read.warnings, "t.csv:2: a row has the wrong number of cells");
}

static void a_row_with_surplus_cells_counts_without_its_shape(void) {
    test_reading read = read_ascend("Type,Duration(us),Input Shapes\na,1,4,8\n");
    CHECK_TEXT(read.spans, "a 1000\n");
    CHECK_CONTAINS(read.warnings, "t.csv:2: a row has the wrong number of cells");
}

static void garbage_counters_are_kept_with_a_warning(void) {
    test_reading read = read_ascend("Type,Duration(us),aiv_time(us),cube_utilization(%)\n"
                                    "a,2,4,99\nb,2,26000,0\nc,2,0,29000\n");
    CHECK_CONTAINS(read.spans, "b 2000 aiv_time(us)=26000");
    CHECK_TEXT(read.warnings, "t.csv:3: kept counters that are far too large for the kernel's "
                              "duration (2 rows in all)\n");
}

static void a_call_listed_twice_is_kept_with_a_warning(void) {
    test_reading read = read_times("hcom_a_,10,5\nhcom_a_,10.2,6\nhcom_a_,30,5\nb,40,1\nb,40,1\n");
    CHECK_CONTAINS(read.spans, "hcom_a_ 10000+5000\nhcom_a_ 10200+6000\n");
    CHECK_CONTAINS(read.warnings, "t.csv:3: a communication kernel");
    CHECK_CONTAINS(read.warnings, "(1 row in all)");
}

static void a_missing_duration_is_skipped_and_a_word_is_an_error(void) {
    test_reading read = read_times("a,1,N/A\nb,2,3\n");
    CHECK_TEXT(read.spans, "b 2000+3000\n");
    CHECK_CONTAINS(read.warnings, "t.csv:2: skipped a row with no duration");
    CHECK_TEXT(test_read_table("Type,Duration(us)\na,fast\n").error,
               "t.csv:2: \"Duration(us)\" is \"fast\", expected a number");
}

TEST_MAIN(TEST(a_row_gives_exact_times_a_shape_labels_and_counters),
          TEST(an_op_summary_without_types_is_named_by_name),
          TEST(a_lane_is_a_stream_or_else_a_kind_of_core),
          TEST(starts_that_a_spreadsheet_rounded_are_dropped),
          TEST(starts_with_all_their_digits_are_kept),
          TEST(starts_left_as_text_do_not_turn_decimal_commas_into_thousands),
          TEST(a_row_that_lost_a_cell_keeps_no_shifted_values),
          TEST(a_row_with_surplus_cells_counts_without_its_shape),
          TEST(garbage_counters_are_kept_with_a_warning),
          TEST(a_call_listed_twice_is_kept_with_a_warning),
          TEST(a_missing_duration_is_skipped_and_a_word_is_an_error))
