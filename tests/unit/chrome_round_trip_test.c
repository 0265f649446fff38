/* What `export --to chrome` wrote, read again. */
#include "host/formats/readers.h"
#include "host/trace/provenance.h"
#include "host/trace/store.h"
#include "host/trace/times.h"
#include "tests/support/check.h"
#include "tests/support/made_trace.h"
#include "tests/support/reading.h"

static void close_trace(void *trace) {
    hp_trace_close(trace);
}

static void free_store(void *store) {
    hp_store_free(store);
}

static hp_trace *read_back(const hp_store **loaded) {
    test_export("chrome");
    hp_error error;
    hp_trace *trace = hp_trace_open("export", &error);
    CHECK_OK(trace, &error);
    test_defer(close_trace, trace);
    hp_store *store = test_keep(calloc(1, sizeof *store));
    test_defer(free_store, store);
    CHECK_OK(hp_store_load(store, trace, &error), &error);
    *loaded = store;
    return trace;
}

static void spans_keep_their_kind_lane_and_details(void) {
    test_trace(1000000);
    test_make_span(HP_SPAN_ZONE, "frame", 5000000, 5000100);
    hp_attribute attribute = {.key = test_text("kernel_type"), .integer = 64};
    hp_span *conv = test_make_span(HP_SPAN_KERNEL, "conv", 5000010, 5000030);
    conv->shape = test_text("4,4;2");
    conv->task = UINT64_MAX - 1;
    conv->attributes = &attribute;
    conv->attribute_count = 1;
    test_make_span(HP_SPAN_KERNEL, "overlap", 5000090, 5000120);
    test_make_span(HP_SPAN_SUBMIT, "submit", 5000200, 5000201);
    const hp_store *store = NULL;
    const hp_trace *trace = read_back(&store);
    test_reading read = test_read_trace("export");
    CHECK_TEXT(read.spans, "frame 5000000000+100000\n"
                           "conv[4,4;2] 5000010000+20000 kernel_type=64\n"
                           "overlap 5000090000+30000\nsubmit 5000200000+1000\n");
    CHECK_TEXT(read.lanes, "board/main\nboard/main\nboard/main\nboard/main\n");
    CHECK_TEXT(read.warnings, "");
    CHECK_INT(store->spans.items[0].kind, HP_SPAN_ZONE);
    CHECK_INT(store->spans.items[1].kind, HP_SPAN_KERNEL);
    CHECK_INT(store->spans.items[3].kind, HP_SPAN_SUBMIT);
    CHECK(store->spans.items[1].task == UINT64_MAX - 1);
    CHECK_INT(trace->origin, HP_ORIGIN_BOARD);
}

static void a_duration_is_the_devices_and_not_the_bars(void) {
    hp_trace *source = test_trace(1000000);
    test_align(0, 0, 100);
    source->clocks.items[0].bound_ns = 12345;
    test_make_span(HP_SPAN_KERNEL, "long", 0, 8000000);
    const hp_store *store = NULL;
    CHECK_INT(hp_trace_bound_ns(read_back(&store)), 12345);
    CHECK_INT(store->spans.items[0].duration, 8000000000);
}

static void simulated_and_emulated_times_still_say_so(void) {
    const hp_store *store = NULL;
    test_trace(1000)->origin = HP_ORIGIN_SIMULATOR;
    test_make_span(HP_SPAN_KERNEL, "a", 0, 1);
    CHECK_TEXT(hp_provenance_label(read_back(&store)), "simulated");
    CHECK_TEXT(test_read_trace("export").lanes, "board/main\n");

    hp_trace *source = test_trace(1000);
    source->origin = HP_ORIGIN_EMULATOR;
    source->devices.items[0].virtual_time = true;
    CHECK_TEXT(hp_provenance_label(read_back(&store)), "emulated, virtual time");
}

static void losses_and_cut_spans_are_not_forgotten(void) {
    hp_trace *source = test_trace(1000000000);
    source->lost_events = 7;
    source->lost_at_least = true;
    source->complete = false;
    test_make_span(HP_SPAN_KERNEL, "k", HP_NO_TIME, 5);
    test_point(HP_POINT_LOSS, "", 6, 7);
    test_make_span(HP_SPAN_ZONE, "z", 10, 20);
    test_make_span(HP_SPAN_ZONE, "never whole", 30, HP_NO_TIME);
    const hp_store *store = NULL;
    const hp_trace *trace = read_back(&store);
    CHECK(trace->lost_events == 7 && trace->lost_at_least && !trace->complete);
    CHECK(store->points.items[0].kind == HP_POINT_LOSS && store->points.items[0].value == 7);
    const hp_span *spans = store->spans.items;
    CHECK_TEXT(hp_trace_text(trace, spans[0].name), "k");
    CHECK(spans[0].cut && spans[0].kind == HP_SPAN_KERNEL && spans[0].end == 5);
    CHECK(spans[2].cut && spans[2].kind == HP_SPAN_ZONE && spans[2].start == 30);
}

static void made_up_start_times_and_dispatch_bars_do_not_come_back(void) {
    test_trace(1000000000);
    test_row("first", 40);
    test_row("second", 2);
    test_export("chrome");
    CHECK_TEXT(test_read_trace("export").spans, "first 40\nsecond 2\n");

    test_trace(1000000000)->level = 3;
    test_make_span(HP_SPAN_SUBMIT, "submit", 1, 2);
    hp_span *run = test_make_span(HP_SPAN_KERNEL, "run", 10, 20);
    run->dispatch = 5;
    run->finish = 25;
    test_export("chrome");
    test_reading read = test_read_trace("export");
    CHECK_TEXT(read.spans, "submit 1+1\nrun 10+10\n");
    CHECK_TEXT(read.lanes, "board/main\nboard/main\n");
    CHECK_CONTAINS(read.warnings, "dispatch and finish times are not read back");
}

TEST_MAIN(TEST(spans_keep_their_kind_lane_and_details),
          TEST(a_duration_is_the_devices_and_not_the_bars),
          TEST(simulated_and_emulated_times_still_say_so),
          TEST(losses_and_cut_spans_are_not_forgotten),
          TEST(made_up_start_times_and_dispatch_bars_do_not_come_back))
