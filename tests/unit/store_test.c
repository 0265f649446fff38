#include "host/trace/store.h"

#include "tests/support/check.h"
#include "tests/support/made_trace.h"

static void attributes_outlive_the_call_and_stay_in_place(void) {
    hp_store store = {0};
    hp_error error;
    static hp_attribute scratch[5000];
    for (uint32_t i = 0; i < 300; i++) {
        hp_span span = hp_span_make(HP_SPAN_KERNEL, 0, 0, 0);
        span.attributes = scratch;
        span.attribute_count = i == 150 ? HP_COUNT(scratch) : i;
        for (uint32_t k = 0; k < span.attribute_count; k++)
            scratch[k].integer = i * 10000 + k;
        CHECK_OK(hp_store_add_span(&store, &span, &error), &error);
    }
    for (uint32_t i = 0; i < 300; i++)
        for (uint32_t k = 0; k < store.spans.items[i].attribute_count; k++)
            CHECK_INT(store.spans.items[i].attributes[k].integer, i * 10000 + k);
    hp_store_free(&store);
}

static void loading_keeps_the_order_of_the_scan(void) {
    hp_trace *trace = test_trace(1000);
    test_make_span(HP_SPAN_KERNEL, "late", 20, 30);
    test_make_span(HP_SPAN_ZONE, "early", 1, 2);
    test_point(HP_POINT_COUNTER, "depth", 5, 42);
    hp_store store = {0};
    hp_error error;
    CHECK_OK(hp_store_load(&store, trace, &error), &error);
    CHECK_INT(store.spans.count, 2);
    CHECK_TEXT(hp_trace_text(trace, store.spans.items[1].name), "early");
    CHECK_INT(store.points.items[0].value, 42);
    hp_store_free(&store);
}

TEST_MAIN(TEST(attributes_outlive_the_call_and_stay_in_place),
          TEST(loading_keeps_the_order_of_the_scan))
