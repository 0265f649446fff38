/* Full rings and wrapping counters, against a log of what the application really did. */
#include "host/base/random.h"
#include "tests/support/check.h"
#include "tests/support/loaded.h"
#include "tests/support/rig.h"

enum {
    RUNS = 3000
};

typedef struct {
    int64_t starts[RUNS];
    int64_t ends[RUNS];
    uint64_t events;
} truth;

/* Mostly short, and now and then many periods long. */
static uint64_t random_ticks(hp_random *random, uint64_t period) {
    if (hp_random_below(random, 50) == 0)
        return 1 + hp_random_below(random, 5 * period);
    return 1 + hp_random_below(random, 3000);
}

/* Every run has the same id, so only the order of events can tell them apart. The link jams for
 * stretches, and records of several sizes meet the ring's end at every offset. */
static const truth *run_workload(test_rig *rig, uint64_t seed, bool jams) {
    truth *done = test_keep(calloc(1, sizeof *done));
    hp_random random = {seed};
    const uint32_t shape[HP_MAX_RANK] = {1, 2, 3, 4, 5, 6, 7, 8};
    for (size_t i = 0; i < RUNS; i++) {
        rig_pass(rig, random_ticks(&random, rig->options.period));
        hp_kernel_start(1);
        done->starts[i] = (int64_t)rig->ticks;
        hp_shape(shape, (unsigned)hp_random_below(&random, HP_MAX_RANK + 1));
        rig_pass(rig, random_ticks(&random, rig->options.period));
        if (jams && hp_random_below(&random, 4) == 0)
            (void)hp_pump(&rig->device);
        done->ends[i] = (int64_t)rig->ticks;
        hp_kernel_end(1);
        done->events += 3;
        rig->jammed ^= jams && hp_random_below(&random, 20) == 0;
        if (rig->options.when_full == HP_FULL_DROP)
            rig_run(rig, 1e-4);
    }
    rig->jammed = false;
    rig_end(rig);
    return done;
}

/* Every span, whole or cut, has the true times of one run. */
static void check_against(const test_loaded *run, const truth *done) {
    size_t at = 0;
    for (size_t i = 0; i < run->spans.count; i++) {
        const hp_span *span = &run->spans.items[i];
        while (at < RUNS - 1 && done->starts[at] != span->start && done->ends[at] != span->end)
            at++;
        CHECK(span->start == done->starts[at] || (span->cut && span->start == HP_NO_TIME));
        CHECK(span->end == done->ends[at] || (span->cut && span->end == HP_NO_TIME));
        CHECK_INT(span->cut, span->duration == HP_NO_TIME);
    }
    uint64_t shown = 0;
    for (size_t i = 0; i < run->points.count; i++)
        shown += (uint64_t)run->points.items[i].value;
    CHECK_INT(shown, run->trace->lost_events);
    CHECK_INT(run->trace->lanes.items[0].events + run->trace->lost_events, done->events);
}

static const struct {
    uint64_t period;
    bool counts_down;
} counters[] = {
    {HP_PERIOD_32_BITS, false},
    {HP_PERIOD_32_BITS, true},
    {1 << 24, true},
    {1 << 16, false},
    {100000, true},
    {1001, false},
};

static void every_counter_gives_exact_times_through_many_wraps(void) {
    for (size_t i = 0; i < HP_COUNT(counters); i++) {
        test_rig *rig = rig_boot((rig_options){.period = counters[i].period,
                                               .counts_down = counters[i].counts_down,
                                               .slot_count = 101});
        rig_attach(rig, 3);
        const truth *done = run_workload(rig, i, false);
        const test_loaded *run = test_load(RIG_CAPTURE);
        check_against(run, done);
        CHECK_INT(run->trace->counts.spans[HP_SPAN_KERNEL], RUNS);
        CHECK(rig->ticks > 100 * counters[i].period);
    }
}

static void a_full_ring_counts_its_drops_and_never_pairs_wrongly(void) {
    for (size_t i = 0; i < 2 * HP_COUNT(counters); i++) {
        test_rig *rig = rig_boot((rig_options){
            .period = counters[i / 2].period,
            .counts_down = counters[i / 2].counts_down,
            .slot_count = HP_MIN_SLOTS + i,
            .bytes_per_write = i % 2 ? 7 : 0,
        });
        rig_attach(rig, 3);
        const truth *done = run_workload(rig, i, true);
        const test_loaded *run = test_load(RIG_CAPTURE);
        check_against(run, done);
        CHECK(run->trace->lost_events > 100 && run->trace->counts.cut_spans > 0);
        CHECK(run->trace->counts.spans[HP_SPAN_KERNEL] > RUNS / 4);
    }
}

static void a_blocking_lane_loses_nothing_and_waits_outside_its_kernels(void) {
    for (size_t slots = 64; slots < 70; slots++) {
        test_rig *rig = rig_boot((rig_options){.slot_count = slots, .when_full = HP_FULL_BLOCK});
        rig_attach(rig, 3);
        const truth *done = run_workload(rig, slots, false);
        const test_loaded *run = test_load(RIG_CAPTURE);
        check_against(run, done);
        CHECK_INT(run->trace->counts.spans[HP_SPAN_KERNEL], RUNS);
    }
}

static void mark_instants(int count) {
    for (int i = 0; i < count; i++)
        hp_instant(1);
}

static void a_blocking_lane_does_not_wait_for_a_host_that_is_not_there(void) {
    test_rig *rig = rig_boot((rig_options){.slot_count = 64, .when_full = HP_FULL_BLOCK});
    mark_instants(1000);
    rig_attach(rig, 3);
    rig_detach(rig);
    CHECK(!hp_attached(&rig->device));
    uint64_t before = rig->ticks;
    mark_instants(1000);
    CHECK_INT(rig->ticks, before);
}

static void drops_are_reported_even_if_no_event_follows_them(void) {
    test_rig *rig = rig_boot((rig_options){.slot_count = 64});
    rig_attach(rig, 3);
    mark_instants(1000);
    rig_detach(rig);
    const hp_trace *trace = test_load(RIG_CAPTURE)->trace;
    CHECK(trace->lost_events > 900);
    CHECK_INT(trace->lanes.items[0].events + trace->lost_events, 1000);
}

static void a_submit_longer_than_the_counters_period_has_its_true_length(void) {
    test_rig *rig = rig_boot((rig_options){.counts_down = true});
    rig_attach(rig, 3);
    hp_envelope envelope = {0};
    hp_submit_begin(&rig->lanes[0], &envelope);
    rig_pass(rig, 3 * HP_PERIOD_32_BITS + 17);
    hp_submit_end(&rig->lanes[0], &envelope, 0, 0);
    rig_end(rig);
    CHECK_INT(test_load(RIG_CAPTURE)->spans.items[0].duration, 3 * HP_PERIOD_32_BITS + 17);
}

TEST_MAIN(TEST(every_counter_gives_exact_times_through_many_wraps),
          TEST(a_full_ring_counts_its_drops_and_never_pairs_wrongly),
          TEST(a_blocking_lane_loses_nothing_and_waits_outside_its_kernels),
          TEST(a_blocking_lane_does_not_wait_for_a_host_that_is_not_there),
          TEST(drops_are_reported_even_if_no_event_follows_them),
          TEST(a_submit_longer_than_the_counters_period_has_its_true_length))
