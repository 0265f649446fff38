/* The exports as text. e2e/perfetto_test.c checks what Perfetto makes of the Chrome one. */
#include <inttypes.h>
#include <string.h>

#include "host/analysis/timeline.h"
#include "tests/support/check.h"
#include "tests/support/json.h"
#include "tests/support/made_trace.h"

static void csv_has_a_row_for_each_span_and_empty_cells_for_what_it_lacks(void) {
    test_trace(50000000)->origin = HP_ORIGIN_SIMULATOR;
    hp_span *span = test_make_span(HP_SPAN_KERNEL, "=conv", 90000000000000001, 90000000000000004);
    span->shape = test_text("8,8");
    span->task = UINT64_MAX - 1;
    span->dispatch = 90000000000000000;
    span->finish = 90000000000000005;
    test_make_span(HP_SPAN_ZONE, "load", HP_NO_TIME, 7);
    test_row("relu", 5);
    test_point(HP_POINT_INSTANT, "irq", 1, 0);
    CHECK_TEXT(test_export("csv"),
               "device,lane,kind,name,shape,task,start_ns,end_ns,dispatch_ns,finish_ns,"
               "duration_ns,bound_ns,cut,origin\n"
               "board,main,kernel,'=conv,\"8,8\",18446744073709551614,1800000000000000020,"
               "1800000000000000080,1800000000000000000,1800000000000000100,60,,0,simulator\n"
               "board,main,zone,load,,,,140,,,,,1,simulator\n"
               "board,main,kernel,relu,,,,,,,100,,0,simulator\n");
}

static int64_t cell_of_first_row(const char *csv, int column) {
    const char *at = strchr(csv, '\n');
    for (int i = 0; at && i < column; i++)
        at = strchr(at + 1, ',');
    CHECK(at);
    return strtoll(at + 1, NULL, 10);
}

static void csv_places_the_start_and_keeps_the_tick_duration_under_drift(void) {
    test_trace(1000000);
    test_align(0, 7000000000, 500);
    test_make_span(HP_SPAN_KERNEL, "k", 2001000, 3001000);
    const char *csv = test_export("csv");
    CHECK_INT(cell_of_first_row(csv, 7) - cell_of_first_row(csv, 6), 1000000000);
    CHECK_NEAR(cell_of_first_row(csv, 11), 10000, 2000);
    CHECK_NEAR(cell_of_first_row(csv, 6), 9000000000, cell_of_first_row(csv, 11));
}

static void chrome_times_count_from_the_whole_second_before_the_earliest(void) {
    test_trace(1000000000);
    test_make_span(HP_SPAN_KERNEL, "k", 1700000000000000123, 1700000000000002623)->dispatch =
        1699999999999999999;
    const char *text = test_export("chrome");
    CHECK_INT(test_json_int(test_json(text), "otherData/time_origin_ns"), 1699999999000000000);
    CHECK_CONTAINS(text, "\"cat\":\"kernel\",\"ts\":1000000.123,\"dur\":2.5,");
    CHECK_CONTAINS(text, "\"ts\":999999.999,\"dur\":2.624,\"args\":{\"missing\":\"finish\"}");

    test_trace(1000000000);
    test_make_span(HP_SPAN_KERNEL, "k", -1, 1);
    text = test_export("chrome");
    CHECK_INT(test_json_int(test_json(text), "otherData/time_origin_ns"), -1000000000);
    CHECK_CONTAINS(text, "\"ts\":999999.999,\"dur\":0.002,");
}

static void items_with_no_time_go_at_the_start_of_those_that_have_one(void) {
    test_trace(1000000);
    test_row("first", 3);
    test_row("untimed", HP_NO_TIME);
    test_row("third", 2);
    test_row("started", 4)->start = 5000010;
    test_point(HP_POINT_STEP_TOTAL, "alloc", HP_NO_TIME, 6);
    const char *text = test_export("chrome");
    CHECK_INT(test_json_int(test_json(text), "otherData/laid_end_to_end"), 3);
    CHECK_CONTAINS(text, "\"tid\":3,\"args\":{\"name\":\"main (laid end to end)\"}");
    CHECK_CONTAINS(text, "\"started\",\"pid\":1,\"tid\":2,\"cat\":\"kernel\",\"ts\":10,\"dur\":4,");
    CHECK_CONTAINS(text, "\"first\",\"pid\":1,\"tid\":3,\"cat\":\"kernel\",\"ts\":10,\"dur\":3,");
    CHECK_CONTAINS(text, "\"untimed\",\"pid\":1,\"tid\":3,\"cat\":\"kernel\",\"ts\":13,\"s\":");
    CHECK_CONTAINS(text, "\"third\",\"pid\":1,\"tid\":3,\"cat\":\"kernel\",\"ts\":14,\"dur\":2,");
    CHECK_CONTAINS(text, "\"cat\":\"step\",\"ts\":10,\"args\":{\"main\":6000}");
}

static void a_kernel_nests_in_a_kernel_on_a_device_but_not_in_an_import(void) {
    hp_trace *trace = test_trace(1000000);
    test_make_span(HP_SPAN_KERNEL, "handler", 2, 3);
    test_make_span(HP_SPAN_KERNEL, "conv", 0, 9);
    CHECK_CONTAINS(test_export("chrome"), "\"handler\",\"pid\":1,\"tid\":2,");
    trace->origin = HP_ORIGIN_IMPORT;
    CHECK_CONTAINS(test_export("chrome"), "\"handler\",\"pid\":1,\"tid\":3,");
}

typedef struct {
    int64_t *busy_until_ns; /* by track */
    int64_t last_start_ns;
    int count;
} track_watch;

static bool watch_bar(void *context, const hp_bar *bar, hp_error *error) {
    track_watch *watch = context;
    if (bar->start_ns < watch->last_start_ns || bar->start_ns < watch->busy_until_ns[bar->track] ||
        bar->span.attribute_count != 1 || bar->span.attributes[0].integer != bar->start_ns)
        return hp_fail(error, "the bar at %" PRId64 " is out of place", bar->start_ns);
    watch->last_start_ns = bar->start_ns;
    watch->busy_until_ns[bar->track] = bar->end_ns;
    watch->count++;
    return true;
}

static void a_long_shuffled_trace_with_many_overlaps_is_sorted_onto_few_tracks(void) {
    enum {
        SPANS = 131072,
        AT_ONCE = 500
    };
    hp_trace *trace = test_trace(1000000000);
    hp_attribute *attributes = test_keep(calloc(SPANS, sizeof *attributes));
    for (int64_t i = 0; i < SPANS; i++) {
        int64_t start = i * 50021 % SPANS;
        attributes[i].integer = start;
        hp_span *span = test_make_span(HP_SPAN_KERNEL, "k", start, start + AT_ONCE);
        span->attributes = &attributes[i];
        span->attribute_count = 1;
    }
    hp_error error;
    hp_timeline timeline;
    CHECK_OK(hp_timeline_make(trace, &timeline, &error), &error);
    CHECK(timeline.tracks.count >= AT_ONCE && timeline.tracks.count < (size_t)2 * AT_ONCE);
    track_watch watch = {.busy_until_ns =
                             test_keep(calloc(timeline.tracks.count, sizeof(int64_t)))};
    CHECK_OK(hp_timeline_scan(&timeline, watch_bar, &watch, &error), &error);
    CHECK_INT(watch.count, SPANS);
    hp_timeline_free(&timeline);
}

TEST_MAIN(TEST(csv_has_a_row_for_each_span_and_empty_cells_for_what_it_lacks),
          TEST(csv_places_the_start_and_keeps_the_tick_duration_under_drift),
          TEST(chrome_times_count_from_the_whole_second_before_the_earliest),
          TEST(items_with_no_time_go_at_the_start_of_those_that_have_one),
          TEST(a_kernel_nests_in_a_kernel_on_a_device_but_not_in_an_import),
          TEST(a_long_shuffled_trace_with_many_overlaps_is_sorted_onto_few_tracks))
