#include <stdio.h>
#include <string.h>

#include "host/formats/readers.h"
#include "host/trace/store.h"
#include "host/trace/times.h"
#include "tests/support/check.h"
#include "tests/support/files.h"
#include "tests/support/reading.h"

#define TITLE "ARCH: blackhole, CHIP_FREQ[MHz]: 1250\n"
#define SIX "PCIe slot, core_x, core_y, RISC processor type, timer_id, time[cycles since reset]"
#define NEWEST                                                                                     \
    SIX ", data, run host ID, trace id, trace id counter, zone name, type, source line, "          \
        "source file, meta data"

static test_reading read_log(const char *text) {
    test_reading read = test_read_table(text);
    CHECK_TEXT(read.error, "");
    CHECK_TEXT(read.format, "tt-metal-device");
    return read;
}

static hp_trace *trace;
static hp_store store;

static void unload(void *unused) {
    (void)unused;
    hp_store_free(&store);
    store = (hp_store){0};
    hp_trace_close(trace);
    trace = NULL;
}

/* Loads what read_log() read last. */
static void load(void) {
    hp_error error;
    unload(NULL);
    test_defer(unload, NULL);
    trace = hp_trace_open("t.csv", &error);
    CHECK_OK(trace && hp_store_load(&store, trace, &error), &error);
}

/* Reads BRISC's markers in operation 1024, given as in "10+NAME 25-NAME" for a start and an end.
 * A zone's id is the first letter of its name. */
static test_reading read_markers(const char *markers) {
    const char *text = TITLE NEWEST "\n";
    char *rest = test_format("%s", markers);
    for (char *word = NULL; (word = strsep(&rest, " ")) != NULL;) {
        char *sign = NULL;
        long long time = strtoll(word, &sign, 10);
        text = test_format("%s0,1,1,BRISC,%d,%lld,0,1024,,,%s,ZONE_%s,1,k.cc,\n", text,
                           sign[1] + (strstr(sign, "-FW") ? 256 : 0), time, sign + 1,
                           *sign == '+' ? "START" : "END");
    }
    test_reading read = read_log(text);
    load();
    return read;
}

/* Such as "a 10..25, b ?..30". */
static const char *spans_loaded(void) {
    const char *text = "";
    for (size_t i = 0; i < store.spans.count; i++) {
        const hp_span *span = &store.spans.items[i];
        CHECK(span->cut == (span->duration == HP_NO_TIME));
        text = test_format("%s%s%s %s..%s", text, i ? ", " : "", hp_trace_text(trace, span->name),
                           span->start == HP_NO_TIME ? "?" : test_format("%jd", span->start),
                           span->end == HP_NO_TIME ? "?" : test_format("%jd", span->end));
    }
    return text;
}

static void six_columns_give_kernels_firmware_zones_and_instants(void) {
    test_reading read = read_log("Chip clock is at 1.2 GHz\n" SIX "\n"
                                 "1, 3, 4, TRISC_1, 4, 900\n1, 3, 4, TRISC_1, 2, 200\n"
                                 "1, 3, 4, TRISC_1, 7, 300\n1, 3, 4, TRISC_1, 3, 800\n"
                                 "1, 3, 4, TRISC_1, 1, 100\n");
    CHECK_TEXT(read.spans, "TRISC_1-KERNEL 200+600\nTRISC_1-FW 100+800\n");
    CHECK_TEXT(read.lanes, "chip 1/core 3,4 TRISC_1\nchip 1/core 3,4 TRISC_1\n");
    CHECK_TEXT(read.warnings, "");
    load();
    CHECK_INT(trace->counts.spans[HP_SPAN_KERNEL], 1);
    CHECK_INT(hp_trace_duration_ns(trace, 0, 600), 500);
    CHECK_INT(store.points.count, 1);
    CHECK_TEXT(hp_trace_text(trace, store.points.items[0].name), "marker 7");
}

static void every_zone_layout_reads_the_same_with_or_without_title_and_header(void) {
    static const struct {
        const char *header;
        const char *before_zone;
        const char *ends[2];
        const char *labels;
    } layouts[] = {
        {"Run ID, zone name, zone phase, source line, source file", "3", {"begin", "end"}, ""},
        {"stat value, Run ID, zone name, zone phase, source line, source file",
         "0,3",
         {"begin", "end"},
         ""},
        {"stat value, run ID, run host ID,  zone name, zone phase, source line, source file",
         "0,3,2048",
         {"begin", "end"},
         " #run host ID=2048"},
        {"data, run ID, run host ID,  zone name, type, source line, source file",
         "0,3,2048",
         {"ZONE_START", "ZONE_END"},
         " #run host ID=2048"},
        {"data, run ID, run host ID,  zone name, type, source line, source file, meta data",
         "0,3,2048",
         {"ZONE_START", "ZONE_END"},
         " #run host ID=2048"},
        {"data, run host ID,  zone name, type, source line, source file, meta data",
         "0,2048",
         {"ZONE_START", "ZONE_END"},
         " #run host ID=2048"},
        {"data, run host ID, trace id, trace id counter, zone name, type, source line, source "
         "file, meta data",
         "0,2048,5,6",
         {"ZONE_START", "ZONE_END"},
         " #run host ID=2048 #trace id=5 #trace id counter=6"},
    };
    for (size_t i = 0; i < HP_COUNT(layouts); i++) {
        const char *rows = "";
        for (int end = 0; end < 2; end++)
            rows = test_format("%s0,1,2,TRISC_0,%d,%d,%s,TRISC-KERNEL,%s,9,k.cc%s\n", rows,
                               77 + (end && layouts[i].ends[0][0] == 'b' ? 65536 : 0), 10 + 5 * end,
                               layouts[i].before_zone, layouts[i].ends[end],
                               strstr(layouts[i].header, "meta") ? "," : "");
        const char *header = test_format(SIX ", %s\n", layouts[i].header);
        for (int with = 0; with < 4; with++) {
            test_reading read = read_log(
                test_format("%s%s%s", with & 1 ? TITLE : "", with & 2 ? header : "", rows));
            CHECK_TEXT(read.spans, test_format("TRISC_0-KERNEL 10+5%s\n", layouts[i].labels));
            CHECK((strstr(read.warnings, "so 1000 MHz is assumed") == NULL) == (with & 1));
        }
    }
}

static void bare_rows_of_six_columns_are_grayskulls(void) {
    test_reading read = read_log("0, 0, 0, BRISC, 2, 10\n0, 0, 0, BRISC, 3, 22\n");
    CHECK_TEXT(read.spans, "BRISC-KERNEL 10+12\n");
    CHECK_CONTAINS(read.warnings, "t.csv: no title gives the clock, so 1200 MHz is assumed");
}

static void a_log_reads_the_same_however_it_was_saved(void) {
    static const char *const saved[] = {
        "\xEF\xBB\xBF"
        "Chip clock is at 1,25 GHz;;;;;\r\n"
        "chip_id;core_x;core_y;RISC processor type;timer_id;time[cycles since reset]\r\n"
        ";;;;;\r\n0;1;1;BRISC;2;1.000\r\n0;1;1;BRISC;3;3500,00\r\n",
        "Run of \"Monday\n\nARCH: blackhole\t CHIP_FREQ[MHz]: 1250\t\t\n"
        "TIME[CYCLES SINCE RESET]\tTimer ID\tcore y\tcore x\trisc processor type\tpcie slot\n"
        "1000\t2\t1\t1\t brisc \t0\n\n3,500\t3.0\t1\t1\tBRISC\t0",
        "\"ARCH: blackhole\",\" CHIP_FREQ[MHz]: "
        "1250\",,\r\"0\",\"1\",\"1\",\"BRISC\",\"2\",\"1000\"\r"
        "0,1,1,BRISC,3,3500,,\r",
        TITLE SIX "\n0, 1, 1, BRISC, 3, 3500\n" TITLE SIX "\n0, 1, 1, BRISC, 2, 1000\n",
    };
    for (size_t i = 0; i < HP_COUNT(saved); i++) {
        test_reading read = read_log(saved[i]);
        CHECK_TEXT(read.spans, "BRISC-KERNEL 1000+2500\n");
        CHECK_TEXT(read.lanes, "chip 0/core 1,1 BRISC\n");
        CHECK_TEXT(read.warnings, "");
        load();
        CHECK_INT(trace->clocks.items[0].tick_hz, 1250000000);
    }
}

static void a_full_buffer_that_lost_end_markers_cuts_only_that_launch(void) {
    test_reading read = read_markers("1+BRISC-FW 2+BRISC-KERNEL 3+loop "
                                     "20+BRISC-FW 21+BRISC-KERNEL 25-loop 28-BRISC-KERNEL "
                                     "29-BRISC-FW");
    CHECK_TEXT(spans_loaded(), "BRISC-FW 1..?, BRISC-KERNEL 2..?, loop 3..?, loop ?..25, "
                               "BRISC-KERNEL 21..28, BRISC-FW 20..29");
    CHECK_CONTAINS(read.warnings, "t.csv:3: a start marker has no end, as when a profiler buffer "
                                  "fills up (3 rows in all)");
}

static void an_end_with_no_start_leaves_the_other_zones_whole(void) {
    test_reading read = read_markers("1+outer 2-inner 3+inner 4-inner 5-outer");
    CHECK_TEXT(spans_loaded(), "inner ?..2, inner 3..4, outer 1..5");
    CHECK_TEXT(read.warnings, "t.csv:4: an end marker has no start (1 row in all)\n");
}

static void zones_whose_ids_collide_are_told_apart_by_name(void) {
    test_reading read = read_markers("1+read 2+reduce 5-read 9-reduce");
    CHECK_TEXT(spans_loaded(), "read 1..5, reduce 2..9");
    CHECK_TEXT(read.warnings, "t.csv:4: zones \"read\" and \"reduce\" share the id 114, and are "
                              "told apart by name (2 rows in all)\n");
}

static void pairs_may_come_before_what_they_enclose_and_share_its_times(void) {
    test_reading read = read_markers("1+BRISC-FW 9-BRISC-FW 1+BRISC-KERNEL 9-BRISC-KERNEL "
                                     "2+a 3+a 3-a 4-a 4+a 6-a");
    CHECK_TEXT(spans_loaded(), "a 3..3, a 2..4, a 4..6, BRISC-FW 1..9, BRISC-KERNEL 1..9");
    CHECK_TEXT(read.warnings, "");
}

static void a_zone_named_like_a_kernel_counts_as_one_only_outside_a_kernel(void) {
    read_markers("1+BRISC-KERNEL 2+MY-KERNEL 3-MY-KERNEL 4-BRISC-KERNEL 5+TRACE-KERNEL "
                 "8-TRACE-KERNEL");
    CHECK_TEXT(spans_loaded(), "MY-KERNEL 2..3, BRISC-KERNEL 1..4, BRISC-KERNEL 5..8");
    CHECK_INT(trace->counts.spans[HP_SPAN_KERNEL], 2);
}

static void a_time_whose_high_word_was_read_first_is_left_out(void) {
    const long long wrap = 3LL << 32;
    const long long stale = wrap - (1LL << 32);
    test_reading read = read_markers(
        test_format("%lld+a %lld+b %lld-b %lld-a", wrap - 50, stale + 10, wrap + 30, wrap + 40));
    CHECK_TEXT(spans_loaded(),
               test_format("b ?..%lld, a %lld..%lld", wrap + 30, wrap - 50, wrap + 40));
    CHECK_CONTAINS(read.warnings, "t.csv:4: skipped a time that is 2^32 cycles too early");
}

static void a_header_with_no_rows_is_an_empty_trace(void) {
    test_reading read = read_log(TITLE NEWEST "\n");
    CHECK_TEXT(read.spans, "");
    CHECK_TEXT(read.warnings, "t.csv: the log has a header and no markers\n");
}

static void run_id_0_gives_kernels_and_a_warning(void) {
    test_reading read =
        read_log(TITLE NEWEST "\n0,1,1,BRISC,9,10,0,0,,,BRISC-KERNEL,ZONE_START,,,\n"
                              "0,1,1,BRISC,9,14,0,0,,,BRISC-KERNEL,ZONE_END,,,\n");
    CHECK_TEXT(read.spans, "BRISC-KERNEL 10+4\n");
    CHECK_CONTAINS(read.warnings, "t.csv:3: kept markers with run id 0");
}

static void a_window_of_a_streamed_log_keeps_the_zones_that_it_holds_whole(void) {
    read_log(TITLE NEWEST ", logical_x, logical_y\n"
                          "0,1,1,BRISC,9,10,0,1024,,,a,ZONE_END,1,k.cc,,0,0\n"
                          "0,1,1,BRISC,9,20,0,2048,,,a,ZONE_START,1,k.cc,,0,0\n"
                          "0,1,1,BRISC,9,30,0,2048,,,a,ZONE_END,1,k.cc,,0,0\n"
                          "0,1,1,BRISC,9,40,0,3072,,,a,ZONE_START,1,k.cc,,0,0\n"
                          "0,1,1,BRISC,9,90,0,4096,,,a,ZONE_END,1,k.cc,,0,0\n");
    load();
    CHECK_TEXT(spans_loaded(), "a ?..10, a 20..30, a ?..90, a 40..?");
}

static void a_log_makes_no_claim_about_the_hosts_clock(void) {
    read_markers("1+a 2-a");
    CHECK(hp_trace_bound_ns(trace) == HP_NO_TIME);
}

static void logs_of_two_clock_rates_or_kinds_are_not_mixed(void) {
    const char *first = TITLE SIX "\n0, 1, 1, BRISC, 2, 1\n";
    CHECK_TEXT(
        test_read_table(test_format("%sARCH: blackhole, CHIP_FREQ[MHz]: 800\n", first)).error,
        "t.csv:4: a log with another clock starts here; split the file");
    CHECK_TEXT(test_read_table(test_format("%s" TITLE NEWEST "\n", first)).error,
               "t.csv:5: a log with another layout starts here; split the file");
}

static void totals_counters_and_events_are_kept(void) {
    test_reading read = read_log(
        TITLE NEWEST "\n0,1,1,BRISC,9,10,77,1024,,,waiting,ZONE_TOTAL,1,k.cc,\n"
                     "0,1,1,BRISC,9090,11,5,1024,,,,TS_DATA,0,,{\"counter type\":\"FPU\";\"ref "
                     "cnt\":4317;\"value\":16}\n"
                     "0,1,1,BRISC,12345,12,18446744073709551615,1024,,,,TS_DATA,0,,\n"
                     "0,1,1,BRISC,8,13,42,1024,,,tiles,TS_DATA,0,,\n"
                     "0,1,1,BRISC,7,14,0,1024,,,,TS_EVENT,0,,\n");
    CHECK_TEXT(read.spans, "waiting 77 #run host ID=1024\n");
    load();
    const char *points = "";
    for (size_t i = 0; i < store.points.count; i++) {
        const hp_point *point = &store.points.items[i];
        points =
            test_format("%s%s@%jd%s;", points, hp_trace_text(trace, point->name), point->time,
                        point->kind == HP_POINT_COUNTER ? test_format("=%jd", point->value) : "");
    }
    CHECK_TEXT(points, "FPU@11=16;NoC event@12;tiles@13=42;marker 7@14;");
}

static void what_is_skipped_or_doubtful_is_counted_aloud(void) {
    CHECK_TEXT(read_log(TITLE SIX "\n# again\n0,1,1,BRISC,5,N/A\n0,1,1,BRISC,5,\n0,1,1,BRISC,5,1\n")
                   .warnings,
               "t.csv:3: skipped a comment (1 row in all)\n"
               "t.csv:4: skipped a marker with no time (2 rows in all)\n");
    CHECK_CONTAINS(read_markers("0+a 0-a 0+a 0-a").warnings, "t.csv:3: every time is 0");
    CHECK_CONTAINS(read_log(TITLE SIX "\n0,1,1,BRISC.,5,1\n").warnings,
                   "\"BRISC.\" is not a processor");
}

static void a_file_that_stops_within_a_row_is_incomplete(void) {
    static const char *const stubs[] = {"0, 1", "0, 1, 1, BRISC, 2, 50000000"};
    for (size_t i = 0; i < HP_COUNT(stubs); i++) {
        test_reading read = read_log(test_format(
            TITLE SIX "\n0, 1, 1, BRISC, 2, 5000000000\n0, 1, 1, BRISC, 3, 5000000007\n%s",
            stubs[i]));
        CHECK_TEXT(read.spans, "BRISC-KERNEL 5000000000+7\n");
        CHECK_CONTAINS(read.warnings, "t.csv:5: skipped a row that the file stops in the middle");
        CHECK(!read.complete);
    }
}

static void bad_rows_are_errors_that_name_line_column_and_cause(void) {
    static const char *const cases[][2] = {
        {SIX "\n0,1,1,BRISC,2,6.19831E+14\n", "t.csv:2: \"time[cycles since reset]\" is "
                                              "\"6.19831E+14\", expected every digit"},
        {SIX "\n0,1,1,BRISC,2,1.5\n", "expected a whole number of cycles"},
        {SIX "\n0,1,1,BRISC,2,9223372036854775807\n", "expected a smaller number"},
        {SIX "\n0,left,1,BRISC,2,1\n", "t.csv:2: \"core_x\" is \"left\", expected a whole number"},
        {SIX "\n0,1,1,,2,1\n", "expected a name such as BRISC"},
        {SIX "\n0,1,1,BRISC,2,1,000\n", "t.csv:2: the row has 7 cells and the log has 6 columns"},
        {NEWEST "\n0,1,1,BRISC,2,1,0,0,,,a,OPEN,1,k.cc,\n", "\"type\" is \"OPEN\""},
        {NEWEST "\n0,1,1,BRISC,2,1,-4,0,,,a,ZONE_TOTAL,1,k.cc,\n", "expected a zone's cycles"},
        {NEWEST "\n0,1,1,BRISC,2,1\n", "\"type\" is \"\""},
        {"core_x, RISC processor type, timer_id\n", "t.csv:1: this device log has no column "
                                                    "\"PCIe slot\""},
        {"0,1,1,BRISC,2,1,5,6\n", "t.csv:1: there is no header, and the row fits no layout"},
    };
    for (size_t i = 0; i < HP_COUNT(cases); i++)
        CHECK_CONTAINS(test_read_table(cases[i][0]).error, cases[i][1]);
}

static void a_log_that_lost_thousands_of_ends_still_pairs_the_rest(void) {
    FILE *file = fopen("t.csv", "w");
    CHECK(file);
    fputs(TITLE NEWEST "\n", file);
    for (int i = 0; i < 5000; i++)
        fprintf(file, "0,1,1,BRISC,9,%d,0,1024,,,a,ZONE_START,1,k.cc,\n", i);
    fputs("0,1,1,BRISC,9,5003,0,1024,,,a,ZONE_END,1,k.cc,\n", file);
    CHECK(fclose(file) == 0);
    load();
    CHECK_INT(trace->counts.cut_spans, 4999);
    CHECK_CONTAINS(test_read_trace("t.csv").spans, "a 4999+4 ");
}

TEST_MAIN(TEST(six_columns_give_kernels_firmware_zones_and_instants),
          TEST(every_zone_layout_reads_the_same_with_or_without_title_and_header),
          TEST(bare_rows_of_six_columns_are_grayskulls),
          TEST(a_log_reads_the_same_however_it_was_saved),
          TEST(a_full_buffer_that_lost_end_markers_cuts_only_that_launch),
          TEST(an_end_with_no_start_leaves_the_other_zones_whole),
          TEST(zones_whose_ids_collide_are_told_apart_by_name),
          TEST(pairs_may_come_before_what_they_enclose_and_share_its_times),
          TEST(a_zone_named_like_a_kernel_counts_as_one_only_outside_a_kernel),
          TEST(a_time_whose_high_word_was_read_first_is_left_out),
          TEST(a_header_with_no_rows_is_an_empty_trace), TEST(run_id_0_gives_kernels_and_a_warning),
          TEST(a_window_of_a_streamed_log_keeps_the_zones_that_it_holds_whole),
          TEST(a_log_makes_no_claim_about_the_hosts_clock),
          TEST(logs_of_two_clock_rates_or_kinds_are_not_mixed),
          TEST(totals_counters_and_events_are_kept),
          TEST(what_is_skipped_or_doubtful_is_counted_aloud),
          TEST(a_file_that_stops_within_a_row_is_incomplete),
          TEST(bad_rows_are_errors_that_name_line_column_and_cause),
          TEST(a_log_that_lost_thousands_of_ends_still_pairs_the_rest))
