/* tt-metal's host log and its report of operations. */
#include "tests/support/check.h"
#include "tests/support/reading.h"

#define TIMERS "Start timer count [ns], Stop timer count [ns], Delta timer count [ns]"
#define OPS "OP CODE,OP TYPE,DEVICE KERNEL DURATION [ns]"
#define CYCLES "DEVICE FW START CYCLE,DEVICE FW END CYCLE,DEVICE FW DURATION [ns]"

static test_reading read_as(const char *format, const char *text) {
    test_reading read = test_read_table(text);
    CHECK_TEXT(read.error, "");
    CHECK_TEXT(read.format, format);
    return read;
}

static test_reading read_host(const char *text) {
    return read_as("tt-metal-host", text);
}

static test_reading read_ops(const char *text) {
    return read_as("tt-metal-ops", text);
}

static void a_host_call_is_a_zone_with_its_section(void) {
    test_reading read = read_host("Section Name, Function Name, " TIMERS "\n"
                                  "first, Launch, 675000000000010, 675000000000035, 25\n"
                                  "2, Compile, 40, 100, 60\n");
    CHECK_TEXT(read.spans,
               "Launch 675000000000010+25 section='first'\nCompile 40+60 section='2'\n");
    CHECK_TEXT(read.lanes, "host/main\nhost/main\n");
    CHECK_TEXT(read.warnings, "");
}

static void a_host_calls_inputs_give_its_shape(void) {
    CHECK_TEXT(read_host("Name, " TIMERS ", Call Count, Inputs\n"
                         "Add, 1, 3, 2, 7, 1_2_32|TILE|DEV_0_L1-8_8|ROW_MAJOR\nSync, 4, 5, 1, 8,\n")
                   .spans,
               "Add[1,2,32;8,8] 1+2 #Call Count=7 Inputs='1_2_32|TILE|DEV_0_L1-8_8|ROW_MAJOR'\n"
               "Sync 4+1 #Call Count=8\n");
}

static void a_host_call_needs_its_delta_or_both_its_ends(void) {
    test_reading read = read_host("Name, " TIMERS "\na, 10, 14, N/A\nb, , , 5\nc, 10, ,\n"
                                  "d, 6.75598E+14, 6.75598E+14, 120349\n");
    CHECK_TEXT(read.spans, "a 10+4\nb 5\nd 120349\n");
    CHECK_CONTAINS(read.warnings, "t.csv:4: skipped a row with no duration");
    CHECK_CONTAINS(read.warnings, "t.csv:5: kept a delta, and dropped a start and a stop");
    CHECK_CONTAINS(test_read_table("Name, " TIMERS "\na, 9, 4,\n").error,
                   "t.csv:2: \"Stop timer count [ns]\" is \"4\", expected a time after the start");
}

static void an_operation_is_a_kernel_with_its_shape_counters_and_prediction(void) {
    test_reading read = read_ops(
        OPS ",DEVICE ID,CORE COUNT,INPUT_10_X,INPUT_2_X_PAD[LOGICAL],INPUT_2_Y_PAD[LOGICAL],"
            "OUTPUT_0_X,PM IDEAL [ns],NOC UTIL (%),Compile_TT_HOST_FUNC [ns]\r\n"
            "Matmul,tt_dnn_device,900,3,64,5,64[64],32[7],16,450,12.5,77\r\n");
    CHECK_TEXT(read.spans, "Matmul[32,64;5] 900 OP TYPE='tt_dnn_device' #DEVICE ID=3 CORE COUNT=64 "
                           "NOC UTIL (%)=12.5 #Compile_TT_HOST_FUNC [ns]=77 predicted_ns=450 "
                           "input_elements=2053 output_elements=16 logical_shape='7,64;5' "
                           "output_shape='16'\n");
    CHECK_TEXT(read.lanes, "chip 3/operations\n");
    CHECK_TEXT(read.warnings, "");
}

static void an_ideal_time_of_1_is_no_prediction(void) {
    CHECK_TEXT(read_ops(OPS ",PM IDEAL [ns]\na,,5,1\nb,,5,\nc,,5,2\n").spans,
               "a 5\nb 5\nc 5 predicted_ns=2\n");
}

static void a_kernel_ends_with_its_firmware_at_the_rate_that_the_report_implies(void) {
    test_reading read = read_ops(OPS "," CYCLES "\na,,7,1350,1364,10\nb,,9000,13500,27000,10000\n");
    CHECK_CONTAINS(read.spans, "a 1003+7 ");
    CHECK_CONTAINS(read.spans, "b 11000+9000 ");
    CHECK_TEXT(read.warnings, "");
}

static void a_clock_that_changes_during_a_run_costs_starts_and_no_durations(void) {
    test_reading read = read_ops(OPS "," CYCLES "\na,,9000,0,13500,10000\nb,,900,20000,20800,1000\n"
                                     "c,,5,1.2E+13,1.2E+13,6\n");
    CHECK_CONTAINS(read.spans, "a 1000+9000 ");
    CHECK_CONTAINS(read.spans, "b 900 ");
    CHECK_CONTAINS(read.spans, "c 5 ");
    CHECK_CONTAINS(read.warnings, "t.csv:3: kept a duration and left out its start");
    CHECK_CONTAINS(read.warnings, "(2 rows in all)");
}

static void operations_that_an_overflow_left_untimed_do_not_cost_the_others(void) {
    test_reading read = read_ops(OPS "\na,tt_dnn_device,5\nb,tt_dnn_device,\nc,tt_dnn_device,N/A\n"
                                     "d,tt_dnn_device,7\n");
    CHECK_TEXT(read.spans, "a 5 OP TYPE='tt_dnn_device'\nd 7 OP TYPE='tt_dnn_device'\n");
    CHECK_TEXT(read.warnings, "t.csv:3: skipped a device operation that was not timed, as when a "
                              "profiler buffer fills up (2 rows in all)\n");
    CHECK(!read.complete);
}

static void fallbacks_and_signposts_are_the_hosts_and_no_loss(void) {
    test_reading read = read_ops(OPS ",HOST START TS,HOST DURATION [ns]\nstart,signpost,,5,\n"
                                     "(torch) cat,python_fallback,,10,30\n");
    CHECK_TEXT(read.spans, "(torch) cat 10+30 OP TYPE='python_fallback' #HOST START TS=10 "
                           "#HOST DURATION [ns]=30\n");
    CHECK_TEXT(read.lanes, "host/main\n");
    CHECK_TEXT(read.warnings, "");
    CHECK(read.complete);
}

static void a_report_reads_the_same_from_a_spreadsheet(void) {
    test_reading read = read_ops("\xEF\xBB\xBFOur model;;;;\r\n"
                                 "input 0 x;Device Kernel Duration [ns];op code;input_0_y;FPU\r\n"
                                 ";;;;\r\n1.024;12.345,0; Add ;2,0;0,5\r\n");
    CHECK_TEXT(read.spans, "Add[2,1024] 12345 FPU=0.5 input_elements=2048\n");
    CHECK_TEXT(read.warnings, "");
}

static void bad_cells_in_a_report_are_errors(void) {
    static const char *const cases[][2] = {
        {OPS ",INPUT_0_X\na,,5,32[7\n", "t.csv:2: \"INPUT_0_X\" is \"32[7\", expected a size"},
        {OPS "\na,,fast\n", "t.csv:2: \"DEVICE KERNEL DURATION [ns]\" is \"fast\""},
        {OPS "\n,,5\n", "expected an operation's name"},
        {OPS ",DEVICE ID\na,,5,left\n", "\"DEVICE ID\" is \"left\""},
    };
    for (size_t i = 0; i < HP_COUNT(cases); i++)
        CHECK_CONTAINS(test_read_table(cases[i][0]).error, cases[i][1]);
}

static void tables_with_only_a_header_are_empty(void) {
    CHECK_CONTAINS(read_ops(OPS "\n").warnings, "a header and no rows");
    CHECK_CONTAINS(read_host("Name, " TIMERS "\n").warnings, "a header and no rows");
}

TEST_MAIN(TEST(a_host_call_is_a_zone_with_its_section), TEST(a_host_calls_inputs_give_its_shape),
          TEST(a_host_call_needs_its_delta_or_both_its_ends),
          TEST(an_operation_is_a_kernel_with_its_shape_counters_and_prediction),
          TEST(an_ideal_time_of_1_is_no_prediction),
          TEST(a_kernel_ends_with_its_firmware_at_the_rate_that_the_report_implies),
          TEST(a_clock_that_changes_during_a_run_costs_starts_and_no_durations),
          TEST(operations_that_an_overflow_left_untimed_do_not_cost_the_others),
          TEST(fallbacks_and_signposts_are_the_hosts_and_no_loss),
          TEST(a_report_reads_the_same_from_a_spreadsheet), TEST(bad_cells_in_a_report_are_errors),
          TEST(tables_with_only_a_header_are_empty))
