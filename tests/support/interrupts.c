#include "tests/support/interrupts.h"

#include <string.h>

#include "tests/support/check.h"
#include "tests/support/demo.h"

enum {
    RUNS = 1500,
    BURST = 2048,
};

/* The number of instants of that name on the lane, or the sum of a counter's values. */
static int64_t total(const test_loaded *run, size_t lane, const char *name) {
    int64_t sum = 0;
    for (size_t i = 0; i < run->points.count; i++) {
        const hp_point *point = &run->points.items[i];
        if (point->lane == lane && point->kind != HP_POINT_LOSS &&
            strcmp(TEXT_OF(run, point->name), name) == 0)
            sum += point->kind == HP_POINT_COUNTER ? point->value : 1;
    }
    return sum;
}

static void check_steps(const test_loaded *run, size_t lane) {
    bool seen[RUNS] = {0};
    size_t count = 0;
    int64_t last_end = 0;
    for (size_t i = 0; i < run->spans.count; i++) {
        const hp_span *span = &run->spans.items[i];
        if (span->lane != lane)
            continue;
        int64_t number = test_attribute(run, span, "run");
        CHECK(!span->cut && number >= 0 && number < RUNS && !seen[number]);
        /* With a coarse counter, the empty runs of one tick come in any order. */
        CHECK(span->start >= last_end || span->duration == 0);
        seen[number] = true;
        last_end = span->end;
        count++;
    }
    CHECK_INT(count, RUNS);
}

void test_check_interrupts(const char *board, size_t cores, bool virtual_time) {
    const test_loaded *run = test_record_board(board, "interrupts", virtual_time);
    CHECK(run->trace->complete && !run->trace->lost_at_least);
    CHECK_INT(run->trace->lanes.count, cores);
    for (size_t lane = 0; lane < cores; lane++) {
        check_steps(run, lane);
        CHECK(total(run, lane, "tick") >= (virtual_time ? 20 : 1));
        CHECK_INT(total(run, lane, "tick"), total(run, lane, "ticks marked"));
    }
    int64_t kept = total(run, 0, "handler's burst");
    CHECK(kept > 0 && kept < BURST);
    CHECK_INT(run->trace->lanes.items[0].lost_events, BURST - kept);
    CHECK_INT(run->trace->lost_events, BURST - kept);
    CHECK_INT(total(run, 0, "thread's burst"), BURST);
}
