/* Probes a simulated clock, aligns it, and checks the result against the truth. */
#ifndef TEST_ALIGN_SCENARIOS_H
#define TEST_ALIGN_SCENARIOS_H

#include <math.h>
#include <string.h>

#include "host/base/vec.h"
#include "host/clock/align.h"
#include "tests/support/check.h"
#include "tests/support/link_model.h"

#define US 1e3
#define MS 1e6
#define TICK_HZ 100000000
#define CRYSTAL_PPM_PER_S 0.2
#define SEEDS 10
#define SAMPLES 2000

static const link_model no_delay = {.name = "no delay"};
static const clock_model exact = {.hz = TICK_HZ};
static const clock_model crystal = {.hz = 100004000, .wander_ppm = 2, .wander_period_s = 150};

/* Round trips of 50 us to 20 ms and more. */
static const link_model emulator = {.request = {.fixed_us = 20, .jitter_us = 60},
                                    .reply = {.fixed_us = 30, .jitter_us = 150},
                                    .answer_us = 20,
                                    .stall_share = 0.2,
                                    .stall_us = 2000};

typedef struct {
    clock_model clock;
    hp_random random;
    hp_probe *probes;
    size_t count;
    hp_alignment *alignment;
    hp_alignment_summary summary;
} scenario;

typedef struct {
    double error_ns;
    double bound_ns;
} worst;

static inline void probe_more(scenario *run, const link_model *link, double from_s, double to_s,
                              size_t count) {
    hp_probe *probes = test_keep(calloc(run->count + count, sizeof *probes));
    if (run->count > 0) {
        memcpy(probes, run->probes, run->count * sizeof *probes);
        from_s = fmax(from_s, (double)probes[run->count - 1].returned_ns * 1e-9);
    }
    link_model_probe(link, &run->clock, from_s, to_s, probes + run->count, count, &run->random);
    run->probes = probes;
    run->count += count;
}

/* Ten probes a second from time 0. */
static inline scenario probed(const link_model *link, clock_model clock, double length_s,
                              uint64_t seed) {
    scenario run = {.clock = clock, .random = {seed}};
    probe_more(&run, link, 0, length_s, (size_t)(length_s * 10));
    return run;
}

/* A burst at each end, and ten probes a second between. */
static inline scenario session(const link_model *link, clock_model clock, double length_s,
                               uint64_t seed) {
    scenario run = {.clock = clock, .random = {seed}};
    probe_more(&run, link, 0, 0, 8);
    if (length_s >= 0.1)
        probe_more(&run, link, 0, length_s, (size_t)(length_s * 10));
    probe_more(&run, link, length_s, length_s, 8);
    return run;
}

static inline clock_model upset(clock_model clock, const clock_upset *upsets, size_t count) {
    clock.upsets = upsets;
    clock.upset_count = count;
    return clock;
}

static inline void align_as(scenario *run, uint64_t tick_hz, double wander_ppm_per_s) {
    hp_error error;
    run->alignment = hp_align(run->probes, run->count, tick_hz, wander_ppm_per_s, &error);
    CHECK_OK(run->alignment, &error);
    run->summary = hp_alignment_summarize(run->alignment);
}

static inline void align(scenario *run) {
    align_as(run, TICK_HZ, CRYSTAL_PPM_PER_S);
}

static inline void finish(scenario *run) {
    hp_alignment_free(run->alignment);
}

/* Checks that the truth is within the bound, that time never runs back, and that no bound is above
 * the stated worst. */
static inline worst check_from(scenario *run, double from_s, double to_s) {
    worst seen = {0, 0};
    int64_t previous_ns = INT64_MIN;
    for (int i = 0; i < SAMPLES; i++) {
        double share = (i + hp_random_unit(&run->random)) / SAMPLES;
        int64_t truth_ns = llround((from_s + (to_s - from_s) * share) * 1e9);
        hp_placement at =
            hp_alignment_place(run->alignment, clock_model_ticks(&run->clock, truth_ns));
        if (llabs(at.host_ns - truth_ns) > at.bound_ns || at.host_ns < previous_ns)
            FAIL("%lld ns is placed at %lld +- %lld, after %lld", (long long)truth_ns,
                 (long long)at.host_ns, (long long)at.bound_ns, (long long)previous_ns);
        previous_ns = at.host_ns;
        seen.error_ns = fmax(seen.error_ns, (double)llabs(at.host_ns - truth_ns));
        seen.bound_ns = fmax(seen.bound_ns, (double)at.bound_ns);
    }
    int64_t first = clock_model_ticks(&run->clock, llround(from_s * 1e9));
    int64_t last = clock_model_ticks(&run->clock, llround(to_s * 1e9));
    CHECK(hp_alignment_worst_ns(run->alignment, first, last) >= (int64_t)seen.bound_ns);
    return seen;
}

#define CHECK_WITHIN(run, from_s, to_s, most_error_ns, most_bound_ns)                              \
    check_limits(check_from((run), (from_s), (to_s)), (most_error_ns), (most_bound_ns), __LINE__)

static inline void check_limits(worst seen, double most_error_ns, double most_bound_ns, int line) {
    test_check_near(seen.error_ns, 0, most_error_ns, "worst error", __FILE__, line);
    test_check_near(seen.bound_ns, 0, most_bound_ns, "worst bound", __FILE__, line);
}

static inline hp_clock_step check_step_at(const scenario *run, size_t index, double at_s) {
    hp_clock_step step = hp_alignment_step(run->alignment, index);
    int64_t ticks = clock_model_ticks(&run->clock, llround(at_s * 1e9));
    CHECK(step.first_ticks <= ticks && ticks <= step.last_ticks);
    return step;
}

static inline int64_t placed_length_ns(const scenario *run, int64_t first_ticks, int64_t ticks) {
    return hp_alignment_place(run->alignment, first_ticks + ticks).host_ns -
           hp_alignment_place(run->alignment, first_ticks).host_ns;
}

#endif
