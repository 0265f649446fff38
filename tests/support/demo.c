#include "tests/support/demo.h"

#include <inttypes.h>
#include <string.h>

#include "agent/board.h"
#include "host/trace/times.h"
#include "tests/support/check.h"
#include "tests/support/files.h"
#include "tests/support/process.h"

void test_need_board(const char *board, const char *qemu) {
    test_need(qemu);
    if (!test_exists(test_format(TEST_BUILD_DIR "/boards/%s/demo.elf", board)))
        test_skip(test_format(
            "%s is not built: it needs its compiler, NANOPB_DIR and the target all_boards", board));
}

const char *test_need_emulator(const char *board) {
    hp_board description;
    hp_error error;
    CHECK_OK(hp_board_load(test_format(TEST_BUILD_DIR "/boards/%s", board), &description, &error),
             &error);
    const char *qemu = description.qemu;
    test_need_board(board, test_format("%.*s", (int)strcspn(qemu, " "), qemu));
    return test_format("%s", qemu);
}

const test_loaded *test_record_board(const char *board, const char *firmware, bool virtual_time) {
    (void)test_need_emulator(board);
    HILPROF(0, "record", test_format("board:%s", board), "--elf",
            test_format(TEST_BUILD_DIR "/boards/%s/%s.elf", board, firmware), "-o", "run.hpc",
            virtual_time ? "--virtual-time" : NULL);
    return test_load("run.hpc");
}

/* Times on two clocks can be in the wrong order only by their bounds, if they have any. */
static int64_t slack_ns(const test_loaded *run, uint32_t clock, uint32_t other_clock) {
    return clock == other_clock ? 0 : 2 * hp_trace_bound_ns(run->trace);
}

static void check_order(const test_loaded *run, uint32_t clock, int64_t ticks, uint32_t later_clock,
                        int64_t later_ticks) {
    CHECK(ticks != HP_NO_TIME && later_ticks != HP_NO_TIME);
    if (clock != later_clock && hp_trace_bound_ns(run->trace) == HP_NO_TIME)
        return;
    CHECK(hp_trace_place(run->trace, clock, ticks).host_ns <=
          hp_trace_place(run->trace, later_clock, later_ticks).host_ns +
              slack_ns(run, clock, later_clock));
}

/* The scheduler is on the first clock. */
static void check_handoffs(const test_loaded *run, const hp_span *span) {
    if (span->clock != 0 && hp_trace_bound_ns(run->trace) == HP_NO_TIME) {
        CHECK(span->dispatch == HP_NO_TIME && span->finish == HP_NO_TIME);
        CHECK_CONTAINS(run->warnings, "counters are not aligned");
        return;
    }
    check_order(run, span->dispatch_clock, span->dispatch, span->clock, span->start);
    check_order(run, span->clock, span->end, span->dispatch_clock, span->finish);
}

const test_loaded *test_check_demo(const char *path) {
    const test_loaded *run = test_load(path);
    const hp_trace *trace = run->trace;
    CHECK(trace->complete && !trace->lost_at_least);
    CHECK_INT(trace->lost_events + trace->counts.cut_spans + trace->damaged_frames, 0);
    CHECK_INT(trace->counts.spans[HP_SPAN_SUBMIT], DEMO_RUNS);
    CHECK_INT(run->tasks.count, DEMO_RUNS);
    CHECK_INT(run->edges.count, DEMO_RUNS);
    CHECK_INT(test_span_count(run, NULL, "inference"), 30);

    const hp_span *by_task[DEMO_RUNS] = {0};
    for (size_t i = 0; i < run->spans.count; i++) {
        const hp_span *span = &run->spans.items[i];
        if (span->kind != HP_SPAN_KERNEL || span->task == HP_TRACE_NO_TASK)
            continue;
        CHECK(span->task < DEMO_RUNS && !by_task[span->task]);
        by_task[span->task] = span;
        check_handoffs(run, span);
        CHECK(span->shape != 0 && test_attribute(run, span, "operations") > 0);
    }
    for (size_t i = 0; i < run->edges.count; i++) {
        const hp_span *earlier = by_task[run->edges.items[i].from];
        const hp_span *later = by_task[run->edges.items[i].to];
        CHECK(earlier && later);
        check_order(run, earlier->clock, earlier->end, later->clock, later->start);
    }
    /* 16 x 16 pixels, 4 filters of 9 taps, a multiply and an add each. */
    CHECK_INT(test_attribute(run, by_task[2], "operations"), 16 * 16 * 4 * 9 * 2);
    return run;
}

const char *test_demo_results(const test_loaded *run) {
    const char *results = "";
    for (size_t i = 0; i < run->points.count; i++) {
        const char *name = TEXT_OF(run, run->points.items[i].name);
        if (strcmp(name, "class") == 0 || strcmp(name, "score") == 0)
            results = test_format("%s%" PRId64 " ", results, run->points.items[i].value);
    }
    CHECK(strlen(results) >= 30 * strlen("0 0 "));
    return results;
}
