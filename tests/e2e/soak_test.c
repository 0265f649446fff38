/* 100 million events through damaged frames, jams, unplugs and counter wraps, in virtual time. */
#include "host/base/random.h"
#include "host/formats/readers.h"
#include "tests/support/check.h"
#include "tests/support/faults.h"

enum {
    EVENTS = 100000000
};

static int64_t duration_of(uint32_t lane, uint32_t kernel) {
    return 50 + 7 * lane + kernel;
}

static bool check_span(void *context, const hp_span *span, hp_error *error) {
    (void)context;
    return span->cut || span->kind != HP_SPAN_KERNEL ||
           span->duration == duration_of(span->lane, span->func) ||
           hp_fail(error, "a kernel has the wrong partner");
}

/* Returns the number of events. */
static uint64_t burst(test_rig *rig, hp_random *random, uint32_t lane) {
    uint64_t runs = 1 + hp_random_below(random, 200);
    for (uint64_t i = 0; i < runs; i++) {
        hp_id kernel = (hp_id)(hp_random_next(random) & 3);
        hp_lane_kernel_start(&rig->lanes[lane], kernel);
        rig_pass(rig, (uint64_t)duration_of(lane, kernel));
        hp_lane_kernel_end(&rig->lanes[lane], kernel);
        rig_pass(rig, 20);
    }
    return 2 * runs;
}

static void every_lane_balances_exactly(void) {
    (void)rig_faults_begin(1, 0);
    test_rig *rig =
        rig_boot((rig_options){.slot_count = 1000, .fast_ppm = 40, .damage = rig_faults});
    rig_attach(rig, 3);
    const fault_tally *faults = rig_faults_begin(1, 200);
    hp_random random = {2};
    uint64_t produced[RIG_LANES] = {0};
    for (uint64_t total = 0; total < EVENTS;) {
        uint32_t lane = (uint32_t)hp_random_below(&random, RIG_LANES);
        uint64_t events = burst(rig, &random, lane);
        produced[lane] += events;
        total += events;
        rig->jammed ^= hp_random_below(&random, rig->jammed ? 20 : 1000) == 0;
        rig->unplugged ^= hp_random_below(&random, rig->unplugged ? 100 : 20000) == 0;
        rig_run(rig, 1e-4);
    }
    rig->jammed = rig->unplugged = false;
    rig_end(rig);
    CHECK(faults->damaged_frames > 1000);
    CHECK(rig->result.status.outages > 10);
    CHECK(rig->ticks > 2 * HP_PERIOD_32_BITS);

    hp_error error;
    hp_trace *trace = hp_trace_open(RIG_CAPTURE, &error);
    CHECK_OK(trace && hp_trace_scan(trace, &(hp_visitor){.span = check_span}, &error), &error);
    CHECK(trace->complete && !trace->lost_at_least && trace->lost_events < EVENTS / 20);
    for (size_t i = 0; i < RIG_LANES; i++)
        CHECK_INT(trace->lanes.items[i].events + trace->lanes.items[i].lost_events, produced[i]);
    CHECK_INT(2 * trace->counts.spans[HP_SPAN_KERNEL] + trace->counts.cut_spans +
                  trace->lost_events,
              produced[0] + produced[1] + produced[2]);
    hp_trace_close(trace);
}

TEST_MAIN(TEST(every_lane_balances_exactly))
