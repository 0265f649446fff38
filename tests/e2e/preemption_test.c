/* Markers that are pre-empted, by other tasks and by interrupt handlers, on a Cortex-M3. */
#include <string.h>

#include "tests/support/check.h"
#include "tests/support/demo.h"
#include "tests/support/interrupts.h"

enum {
    TASKS = 3,
    RUNS = 200,
};

/* The timer's readings just before and after a run's start marker, and its end marker. */
typedef struct {
    int64_t ticks[4];
} true_run;

static void read_truth(const test_loaded *run, const char *lane, true_run *truth) {
    size_t count = 0;
    for (size_t i = 0; i < run->points.count; i++) {
        const hp_point *point = &run->points.items[i];
        if (strcmp(TEXT_OF(run, run->trace->lanes.items[point->lane].name), lane) != 0)
            continue;
        CHECK(count / 4 < RUNS);
        truth[count / 4].ticks[count % 4] = point->value;
        count++;
    }
    CHECK_INT(count, 4 * RUNS);
}

static bool matches(const hp_span *span, const true_run *truth) {
    return truth->ticks[0] <= span->start && span->start <= truth->ticks[1] &&
           truth->ticks[2] <= span->end && span->end <= truth->ticks[3];
}

static void a_lane_per_task_never_pairs_one_tasks_start_with_anothers_end(void) {
    const test_loaded *run = test_record_board("mps2-an385", "tasks", true);
    CHECK_INT(run->trace->lost_events + run->trace->counts.cut_spans, 0);
    static true_run truth[TASKS * RUNS];
    for (size_t task = 0; task < TASKS; task++) {
        const char *lane = test_format("task %zu", task + 1);
        read_truth(run, lane, &truth[task * RUNS]);
        CHECK_INT(test_span_count(run, lane, "filter"), RUNS);
        for (size_t i = 0; i < RUNS; i++)
            CHECK(matches(test_span(run, lane, "filter", i), &truth[task * RUNS + i]));
    }

    /* The same runs on one lane show that the tasks really did cut into each other. */
    size_t mispaired = 0;
    for (size_t i = 0; i < HP_COUNT(truth); i++) {
        const hp_span *span = test_span(run, "shared", "filter", i);
        bool is_true = false;
        for (size_t other = 0; other < HP_COUNT(truth); other++)
            is_true |= matches(span, &truth[other]);
        mispaired += !is_true;
    }
    CHECK(mispaired > HP_COUNT(truth) / 4);
}

static void on_a_blocking_lane_a_handler_drops_and_counts_and_a_thread_waits(void) {
    test_check_interrupts("mps2-an385", 1, true);
}

TEST_MAIN(TEST(a_lane_per_task_never_pairs_one_tasks_start_with_anothers_end),
          TEST(on_a_blocking_lane_a_handler_drops_and_counts_and_a_thread_waits))
