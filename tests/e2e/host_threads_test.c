/* A host program's threads, recorded both ways. These also run under ThreadSanitizer. */
#include <string.h>

#include "tests/support/check.h"
#include "tests/support/zones.h"

static void threads_that_race_from_the_first_marker_lose_and_confuse_nothing(void) {
    for (test_zones_way way = 0; way < ZONES_WAYS; way++) {
        const test_loaded *run = test_record_zones(way, "flood", NULL);
        CHECK_INT(run->trace->lanes.count, 4);
        CHECK_INT(run->spans.count, 4 * 80000);
        long seen[4] = {0};
        size_t wrong = 0;
        for (size_t i = 0; i < run->spans.count; i++) {
            const hp_span *zone = &run->spans.items[i];
            const char *lane = TEXT_OF(run, run->trace->lanes.items[zone->lane].name);
            long number = strtol(TEXT_OF(run, zone->name) + strlen("zone"), NULL, 10);
            wrong += zone->cut || number != seen[zone->lane]++ % 100 ||
                     strcmp(test_section(run, zone), lane) != 0;
        }
        CHECK_INT(wrong, 0);
    }
}

static void there_are_no_more_lanes_than_threads_at_once(void) {
    for (test_zones_way way = 0; way < ZONES_WAYS; way++) {
        const test_loaded *run = test_record_zones(way, "churn", NULL);
        CHECK_INT(test_span_count(run, NULL, "visit"), 400);
        CHECK(run->trace->lanes.count <= 4);
    }
}

static void threads_with_ever_new_names_come_to_share_a_lane(void) {
    test_result result;
    const test_loaded *run = test_record_zones(ZONES_ALONE, "churn_named", &result);
    CHECK_INT(run->trace->lanes.count, 256 + 1);
    CHECK_INT(test_span_count(run, "request 255", "visit"), 1);
    CHECK_INT(test_span_count(run, "thread", "visit"), 400 - 256);
    CHECK_CONTAINS(result.err, "256 different names");
}

static void one_threads_begin_is_not_paired_with_the_next_threads_end(void) {
    const test_loaded *run = test_record_zones(ZONES_ALONE, "halves", NULL);
    CHECK_INT(run->trace->lanes.count, 1);
    CHECK_INT(run->spans.count, 2);
    CHECK_INT(test_span_count(run, NULL, "half"), 0);
}

static void an_ordinary_marker_gets_its_thread_a_lane(void) {
    const test_loaded *run = test_record_zones(ZONES_ALONE, "kernels", NULL);
    const hp_span *kernel = test_span(run, "thread", "matmul", 0);
    CHECK_INT(kernel->kind, HP_SPAN_KERNEL);
    CHECK_TEXT(TEXT_OF(run, kernel->shape), "3,4");
    CHECK_INT(test_attribute(run, kernel, "bytes"), 48);
    CHECK_INT(run->points.count, 1);
    CHECK_TEXT(TEXT_OF(run, run->points.items[0].name), "depth");
    CHECK_INT(run->points.items[0].value, -7);
}

static void the_run_ends_properly_while_other_threads_still_mark(void) {
    for (test_zones_way way = 0; way < ZONES_WAYS; way++) {
        const test_loaded *run = test_record_zones(way, "exit_under_load", NULL);
        CHECK_INT(test_span_count(run, "main", "last words"), 1);
        CHECK(test_span_count(run, NULL, "launch") >= 2);
    }
}

TEST_MAIN(TEST(threads_that_race_from_the_first_marker_lose_and_confuse_nothing),
          TEST(there_are_no_more_lanes_than_threads_at_once),
          TEST(threads_with_ever_new_names_come_to_share_a_lane),
          TEST(one_threads_begin_is_not_paired_with_the_next_threads_end),
          TEST(an_ordinary_marker_gets_its_thread_a_lane),
          TEST(the_run_ends_properly_while_other_threads_still_mark))
