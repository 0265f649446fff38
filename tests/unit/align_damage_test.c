/* Probes from a damaged file. */
#include "tests/support/align_scenarios.h"

static void a_damaged_probe_is_rejected_and_changes_little(void) {
    static const hp_probe damage[] = {
        {.sent_ns = INT64_C(1) << 50},
        {.returned_ns = -1000000000},
        {.received_ticks = INT64_C(1) << 60},
        {.replied_ticks = INT64_C(1) << 60},
        {.received_ticks = INT64_C(1) << 60, .replied_ticks = INT64_C(1) << 60},
        {.received_ticks = -(INT64_C(1) << 60), .replied_ticks = -(INT64_C(1) << 60)},
        {.sent_ns = INT64_C(1) << 50, .returned_ns = INT64_C(1) << 50},
    };
    for (size_t i = 0; i < HP_COUNT(damage); i++) {
        scenario run = probed(&link_usb_high_speed, crystal, 30, i);
        hp_probe *probe = &run.probes[100];
        probe->sent_ns += damage[i].sent_ns;
        probe->received_ticks += damage[i].received_ticks;
        probe->replied_ticks += damage[i].replied_ticks;
        probe->returned_ns += damage[i].returned_ns;
        align(&run);
        CHECK_INT(run.summary.rejected_probes, 1);
        CHECK_INT(run.summary.steps, 0);
        CHECK_WITHIN(&run, 0, 30, 50 * US, 120 * US);
        finish(&run);
    }
}

static void no_usable_probe_is_an_error(void) {
    hp_error error;
    CHECK(!hp_align(NULL, 0, TICK_HZ, 0, &error));
    CHECK(!hp_align(&(hp_probe){.sent_ns = 1}, 1, TICK_HZ, 0, &error));
    CHECK_TEXT(error.message, "no clock probe is usable, of 1 recorded");
}

static int64_t wild_value(hp_random *random) {
    static const int64_t limits[] = {
        INT64_MIN, -HP_ALIGN_LIMIT_NS + 1, 0, HP_ALIGN_LIMIT_NS - 1, INT64_MAX - 1, INT64_MAX};
    if (hp_random_below(random, 3) == 0)
        return limits[hp_random_below(random, HP_COUNT(limits))];
    uint64_t shift = 1 + hp_random_below(random, 63);
    int64_t size = (int64_t)(hp_random_next(random) >> shift);
    return hp_random_below(random, 2) ? size : -size;
}

static int by_value(const void *a, const void *b) {
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

static void wild_values_in_order(int64_t *values, size_t count, hp_random *random) {
    for (size_t i = 0; i < count; i++)
        values[i] = wild_value(random);
    qsort(values, count, sizeof *values, by_value);
}

static void check_sane(const hp_alignment *alignment, hp_random *random) {
    int64_t readings[50];
    wild_values_in_order(readings, HP_COUNT(readings), random);
    int64_t worst_ns = hp_alignment_worst_ns(alignment, INT64_MIN, INT64_MAX);
    int64_t previous_ns = -HP_ALIGN_LIMIT_NS;
    for (size_t i = 0; i < HP_COUNT(readings); i++) {
        hp_placement at = hp_alignment_place(alignment, readings[i]);
        CHECK(previous_ns <= at.host_ns && at.host_ns <= HP_ALIGN_LIMIT_NS);
        CHECK(0 < at.bound_ns && at.bound_ns <= worst_ns && worst_ns <= HP_ALIGN_LIMIT_NS);
        previous_ns = at.host_ns;
    }
    hp_alignment_summary summary = hp_alignment_summarize(alignment);
    CHECK(isfinite(summary.measured_hz) && summary.measured_bound_hz >= 0);
    for (size_t i = 0; i < summary.steps; i++) {
        hp_clock_step step = hp_alignment_step(alignment, i);
        CHECK(step.first_ticks <= step.last_ticks && isfinite(step.hz_before + step.hz_after));
    }
}

/* Wild values that are in order pass the first checks, and so reach all the arithmetic. */
static void wild_probes_give_times_in_order_and_in_range(void) {
    static const double wanders[] = {0, 0.2, 1e300, -1, NAN};
    size_t aligned = 0;
    for (uint64_t seed = 0; seed < 4000; seed++) {
        scenario run = probed(&link_lan, crystal, 0.1 + (double)(seed % 31) / 10, seed);
        int64_t ns[64];
        int64_t ticks[64];
        wild_values_in_order(ns, 2 * run.count, &run.random);
        wild_values_in_order(ticks, 2 * run.count, &run.random);
        uint64_t one_in = 1 + seed % 4 * 3;
        for (size_t i = 0; i < run.count; i++)
            if (hp_random_below(&run.random, one_in) == 0)
                run.probes[i] =
                    (hp_probe){ns[2 * i], ticks[2 * i], ticks[2 * i + 1], ns[2 * i + 1]};
        hp_error error;
        uint64_t tick_hz = seed % 3 ? TICK_HZ : (uint64_t)wild_value(&run.random);
        run.alignment =
            hp_align(run.probes, run.count, tick_hz, wanders[seed % HP_COUNT(wanders)], &error);
        if (run.alignment)
            check_sane(run.alignment, &run.random);
        aligned += run.alignment != NULL;
        finish(&run);
    }
    CHECK(aligned > 3000);
}

TEST_MAIN(TEST(a_damaged_probe_is_rejected_and_changes_little), TEST(no_usable_probe_is_an_error),
          TEST(wild_probes_give_times_in_order_and_in_range))
