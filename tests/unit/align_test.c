/* Short scenarios in simulated time. The truth is the moment at which the model's clock was read.
 */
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

static void probe_more(scenario *run, const link_model *link, double from_s, double to_s,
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
static scenario probed(const link_model *link, clock_model clock, double length_s, uint64_t seed) {
    scenario run = {.clock = clock, .random = {seed}};
    probe_more(&run, link, 0, length_s, (size_t)(length_s * 10));
    return run;
}

/* A burst at each end, and ten probes a second between. */
static scenario session(const link_model *link, clock_model clock, double length_s, uint64_t seed) {
    scenario run = {.clock = clock, .random = {seed}};
    probe_more(&run, link, 0, 0, 8);
    if (length_s >= 0.1)
        probe_more(&run, link, 0, length_s, (size_t)(length_s * 10));
    probe_more(&run, link, length_s, length_s, 8);
    return run;
}

static clock_model upset(clock_model clock, const clock_upset *upsets, size_t count) {
    clock.upsets = upsets;
    clock.upset_count = count;
    return clock;
}

static void align_as(scenario *run, uint64_t tick_hz, double wander_ppm_per_s) {
    hp_error error;
    run->alignment = hp_align(run->probes, run->count, tick_hz, wander_ppm_per_s, &error);
    CHECK_OK(run->alignment, &error);
    run->summary = hp_alignment_summarize(run->alignment);
}

static void align(scenario *run) {
    align_as(run, TICK_HZ, CRYSTAL_PPM_PER_S);
}

static void finish(scenario *run) {
    hp_alignment_free(run->alignment);
}

/* Checks that the truth is within the bound, that time never runs back, and that no bound is above
 * the stated worst. */
static worst check_from(scenario *run, double from_s, double to_s) {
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

static void check_limits(worst seen, double most_error_ns, double most_bound_ns, int line) {
    test_check_near(seen.error_ns, 0, most_error_ns, "worst error", __FILE__, line);
    test_check_near(seen.bound_ns, 0, most_bound_ns, "worst bound", __FILE__, line);
}

static hp_clock_step check_step_at(const scenario *run, size_t index, double at_s) {
    hp_clock_step step = hp_alignment_step(run->alignment, index);
    int64_t ticks = clock_model_ticks(&run->clock, llround(at_s * 1e9));
    CHECK(step.first_ticks <= ticks && ticks <= step.last_ticks);
    return step;
}

static int64_t placed_length_ns(const scenario *run, int64_t first_ticks, int64_t ticks) {
    return hp_alignment_place(run->alignment, first_ticks + ticks).host_ns -
           hp_alignment_place(run->alignment, first_ticks).host_ns;
}

static void every_link_tracks_a_drifting_crystal(void) {
    static const struct {
        const link_model *link;
        double error_us, bound_us;
    } limits[] = {
        {&link_usb_high_speed, 35, 80}, {&link_usb_full_speed, 100, 200},
        {&link_lan, 50, 200},           {&link_wifi, 500, 1600},
        {&link_uart_16_ms, 900, 1200},  {&link_uart_1_ms, 400, 500},
    };
    for (size_t i = 0; i < HP_COUNT(limits); i++) {
        for (uint64_t seed = 0; seed < SEEDS; seed++) {
            scenario run = probed(limits[i].link, crystal, 150, seed);
            align(&run);
            CHECK_WITHIN(&run, 5, 145, limits[i].error_us * US, limits[i].bound_us * US);
            check_from(&run, -5, 5);
            check_from(&run, 145, 155);
            CHECK_INT(run.summary.steps, 0);
            CHECK_INT(run.summary.rejected_probes, 0);
            CHECK_NEAR(run.summary.wander_ppm_per_s, CRYSTAL_PPM_PER_S, 0);
            /* The run is one whole period of the wander, so the mean rate is the model's. */
            CHECK_NEAR(run.summary.measured_hz, crystal.hz, run.summary.measured_bound_hz);
            CHECK(run.summary.measured_bound_hz < 50e-6 * TICK_HZ);
            finish(&run);
        }
    }
}

/* Its rate changes at the very limit for as long as it matters, so a bound that is too small shows.
 * A sine of 200 ppm and a period of 2000 pi seconds has a slope of 0.2 ppm/s around time 0. */
static void the_bound_holds_when_the_rate_changes_as_fast_as_stated(void) {
    for (int sign = -1; sign <= 1; sign += 2) {
        clock_model ramp = {TICK_HZ, 200, 2000 * M_PI, sign * M_PI / 2, 0, NULL, 0};
        scenario run = {.clock = ramp};
        probe_more(&run, &no_delay, 0, 100, 5);
        align(&run);
        CHECK_INT(run.summary.steps, 0);
        CHECK_NEAR(run.summary.wander_ppm_per_s, CRYSTAL_PPM_PER_S, 0);
        static const double ranges_s[][2] = {{-200, 0}, {20, 80}, {100, 300}};
        for (size_t i = 0; i < HP_COUNT(ranges_s); i++) {
            worst seen = check_from(&run, ranges_s[i][0], ranges_s[i][1]);
            CHECK(seen.bound_ns < 2 * seen.error_ns);
        }
        finish(&run);
    }
}

static void events_hours_outside_the_probes_stay_within_their_bound(void) {
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        clock_model slow_swing = {100004000, 1000, 10000 * M_PI, (double)seed, 0, NULL, 0};
        scenario run = probed(&link_usb_full_speed, slow_swing, 20, seed);
        align(&run);
        /* 0.2 ppm/s for 5 hours comes to 32.4 s. */
        CHECK_WITHIN(&run, -5 * 3600, 0, 34e9, 34e9);
        CHECK_WITHIN(&run, 20, 5 * 3600, 34e9, 34e9);
        finish(&run);
    }
}

static void slow_first_and_last_probes_do_not_widen_the_ends(void) {
    scenario run = probed(&link_usb_high_speed, crystal, 10, 1);
    run.probes[0].sent_ns -= 20000000;
    run.probes[0].returned_ns += 20000000;
    run.probes[run.count - 1].returned_ns += 20000000;
    align(&run);
    CHECK_WITHIN(&run, -0.1, 10.1, 50 * US, 100 * US);
    finish(&run);
}

static void one_or_two_probes_allow_for_a_rate_five_percent_off(void) {
    static const link_model steady = {.request.fixed_us = 500, .reply.fixed_us = 500};
    for (size_t count = 1; count <= 2; count++) {
        for (int sign = -1; sign <= 1; sign += 2) {
            scenario run = {.clock.hz = TICK_HZ * (1 + sign * 0.049)};
            probe_more(&run, &steady, 0, 0, count);
            align(&run);
            CHECK_WITHIN(&run, 0, 0.002, 100 * US, 700 * US);
            CHECK_WITHIN(&run, -10, 10, 500 * MS, 560 * MS);
            CHECK_NEAR(run.summary.measured_hz, TICK_HZ, 1);
            CHECK(run.summary.measured_bound_hz > TICK_HZ);
            finish(&run);
        }
    }
}

static void two_probes_that_refute_the_declared_rate_win(void) {
    scenario run = {.clock.hz = 2 * TICK_HZ};
    probe_more(&run, &link_lan, 0, 0, 1);
    probe_more(&run, &link_lan, 1, 1, 1);
    align(&run);
    CHECK_WITHIN(&run, -1, 2, 5 * MS, 10 * MS);
    CHECK_NEAR(run.summary.measured_hz, 2 * TICK_HZ, 0.005 * TICK_HZ);
    finish(&run);
}

static void one_probe_that_refutes_the_declared_rate_still_gives_spans_a_length(void) {
    scenario run = {.clock.hz = 40.0 * TICK_HZ, .count = 1};
    run.probes = &(hp_probe){0, 1000000, 3000000, 1000000};
    align(&run);
    check_from(&run, -1, 1);
    CHECK_NEAR(placed_length_ns(&run, 0, 4000000), 1 * MS, 0.5 * MS);
    finish(&run);
}

static void a_declared_rate_that_is_plain_wrong_is_measured(void) {
    static const double factors[] = {1.0 / 40, 0.5, 1.03, 2, 40};
    for (size_t i = 0; i < HP_COUNT(factors); i++) {
        scenario run = probed(&link_usb_high_speed, crystal, 150, i);
        align_as(&run, (uint64_t)(TICK_HZ * factors[i]), CRYSTAL_PPM_PER_S);
        CHECK_WITHIN(&run, 5, 145, 35 * US, 80 * US);
        check_from(&run, -100, 250);
        CHECK_INT(run.summary.steps, 0);
        CHECK_NEAR(run.summary.wander_ppm_per_s, CRYSTAL_PPM_PER_S, 0);
        CHECK_NEAR(run.summary.measured_hz, crystal.hz, 100);
        finish(&run);
    }
}

static void a_coarse_counter_is_placed_to_about_a_tick(void) {
    static const uint64_t rates_hz[] = {10, 1000, 32768};
    for (size_t i = 0; i < HP_COUNT(rates_hz); i++) {
        double tick_ns = 1e9 / (double)rates_hz[i];
        scenario run =
            probed(&link_usb_high_speed, (clock_model){.hz = (double)rates_hz[i] * 1.0003}, 100, i);
        align_as(&run, rates_hz[i], CRYSTAL_PPM_PER_S);
        CHECK_WITHIN(&run, 0, 100, 0.6 * tick_ns + 60 * US, 0.7 * tick_ns + 150 * US);
        check_from(&run, -10, 110);
        CHECK_INT(run.summary.steps, 0);
        finish(&run);
    }
}

static void overlapping_probes_align(void) {
    hp_probe probes[100];
    for (int64_t i = 0; i < 100; i++) /* each is held for five probe intervals */
        probes[i] =
            (hp_probe){i * 1000000, i * 100000 + 2000, i * 100000 + 502000, i * 1000000 + 5040000};
    scenario run = {.clock = exact, .probes = probes, .count = 100};
    align(&run);
    CHECK_WITHIN(&run, 0, 0.1, 20, 25 * US);
    CHECK_INT(run.summary.rejected_probes, 0);
    finish(&run);
}

static void spans_keep_their_exact_length_when_the_declared_rate_fits(void) {
    static const double lengths_s[] = {0.05, 0.3, 2, 60};
    for (uint64_t seed = 0; seed < 100; seed++) {
        double length_s = lengths_s[seed % HP_COUNT(lengths_s)];
        scenario run = session(&emulator, exact, length_s, seed);
        align(&run);
        CHECK_WITHIN(&run, 0, length_s, 100 * US, 5 * MS);
        CHECK_INT(run.summary.steps, 0);
        for (int i = 0; i < 100; i++) {
            int64_t first = (int64_t)((2 * hp_random_unit(&run.random) - 0.5) * length_s * TICK_HZ);
            int64_t ticks = (int64_t)hp_random_below(&run.random, 1000000);
            CHECK_INT(placed_length_ns(&run, first, ticks), 10 * ticks);
        }
        finish(&run);
    }
}

static void spans_on_a_drifting_clock_stretch_by_little_more_than_the_drift(void) {
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        scenario run = probed(&link_usb_full_speed, crystal, 150, seed);
        align(&run);
        for (int64_t first = 0; first < INT64_C(150) * TICK_HZ; first += TICK_HZ / 10)
            CHECK_NEAR(placed_length_ns(&run, first, TICK_HZ / 10), 100 * MS * (1 - 40e-6),
                       100 * MS * 15e-6);
        finish(&run);
    }
}

static hp_probe *exact_probes(size_t count, int64_t first_ticks, int64_t first_ns) {
    hp_probe *probes = test_keep(calloc(count, sizeof *probes));
    for (int64_t i = 0; i < (int64_t)count; i++) {
        int64_t ticks = i * (TICK_HZ / 10) + i % 7;
        probes[i] = (hp_probe){first_ns + 10 * ticks, first_ticks + ticks, first_ticks + ticks,
                               first_ns + 10 * ticks};
    }
    return probes;
}

static void check_exact(size_t count, int64_t first_ticks, int64_t first_ns, double wander) {
    scenario run = {.probes = exact_probes(count, first_ticks, first_ns), .count = count};
    align_as(&run, TICK_HZ, wander);
    uint64_t length = (uint64_t)(run.probes[count - 1].replied_ticks - first_ticks);
    for (int i = 0; i < SAMPLES; i++) {
        int64_t ticks = (int64_t)hp_random_below(&run.random, length + 1);
        hp_placement at = hp_alignment_place(run.alignment, first_ticks + ticks);
        CHECK_INT(at.host_ns, first_ns + 10 * ticks);
        CHECK_NEAR(at.bound_ns, 0, 25);
    }
    CHECK_INT(run.summary.steps, 0);
    finish(&run);
}

static void probes_without_delay_place_an_exact_clock_exactly(void) {
    for (size_t count = 1; count <= 20; count++) {
        check_exact(count, 0, 0, 0);
        check_exact(count, -12345, 777, CRYSTAL_PPM_PER_S);
    }
}

static void huge_readings_and_a_million_probes_keep_every_nanosecond(void) {
    check_exact(1000000, INT64_MAX - INT64_C(100000000000000), INT64_C(1800000000000000001), 0);
    check_exact(1000, INT64_MIN + 1, -5, CRYSTAL_PPM_PER_S);
}

static void a_period_that_is_not_whole_is_placed_to_the_tick(void) {
    static const uint64_t rates_hz[] = {48000000, 168000000, 1850000000};
    for (size_t i = 0; i < HP_COUNT(rates_hz); i++) {
        double tick_ns = 1e9 / (double)rates_hz[i];
        scenario run = session(&no_delay, (clock_model){.hz = (double)rates_hz[i]}, 2, i);
        align_as(&run, rates_hz[i], 0);
        CHECK_WITHIN(&run, 0, 2, tick_ns + 1, 2 * tick_ns + 4);
        finish(&run);
    }
}

static void moving_both_origins_moves_every_placement_and_nothing_else(void) {
    const int64_t ticks_moved = (INT64_C(1) << 62) + 1;
    const int64_t ns_moved = INT64_C(1800000000000000001);
    clock_model halting = upset(crystal, &(clock_upset){.at_s = 30, .halt_s = 1}, 1);
    scenario run = probed(&link_lan, halting, 60, 1);
    scenario moved = probed(&link_lan, halting, 60, 1);
    for (hp_probe *probe = moved.probes; probe < moved.probes + moved.count; probe++)
        *probe = (hp_probe){probe->sent_ns + ns_moved, probe->received_ticks + ticks_moved,
                            probe->replied_ticks + ticks_moved, probe->returned_ns + ns_moved};
    align(&run);
    align(&moved);
    for (int64_t ticks = -TICK_HZ; ticks < INT64_C(61) * TICK_HZ; ticks += 1000003) {
        hp_placement here = hp_alignment_place(run.alignment, ticks);
        hp_placement there = hp_alignment_place(moved.alignment, ticks + ticks_moved);
        CHECK_INT(there.host_ns, here.host_ns + ns_moved);
        CHECK_INT(there.bound_ns, here.bound_ns);
    }
    finish(&run);
    finish(&moved);
}

static void the_worst_bound_is_the_largest_of_every_reading(void) {
    clock_model slow = {
        .hz = 1000.3, .upsets = &(clock_upset){40, .halt_s = 0.5}, .upset_count = 1};
    scenario run = {.clock = slow};
    probe_more(&run, &link_lan, 0, 10, 20);
    probe_more(&run, &link_lan, 30, 50, 100);
    align_as(&run, 1000, 20);
    for (int i = 0; i < 300; i++) {
        int64_t first = (int64_t)hp_random_below(&run.random, 60000) - 10000;
        int64_t last = first + (int64_t)hp_random_below(&run.random, i % 2 ? 20000 : 20);
        int64_t largest = 0;
        for (int64_t ticks = first; ticks <= last; ticks++) {
            int64_t bound_ns = hp_alignment_place(run.alignment, ticks).bound_ns;
            largest = bound_ns > largest ? bound_ns : largest;
        }
        CHECK_INT(hp_alignment_worst_ns(run.alignment, first, last), largest);
    }
    finish(&run);
}

static void too_much_wander_is_raised_and_is_no_step(void) {
    for (uint64_t seed = 0; seed < 2 * (uint64_t)SEEDS; seed++) {
        clock_model loose = {100004000, seed % 2 ? 50 : 500, 50 * M_PI, (double)seed, 0, NULL, 0};
        double true_ppm_per_s = loose.wander_ppm / 25;
        scenario run = probed(&link_usb_high_speed, loose, 200, seed);
        align(&run);
        CHECK_INT(run.summary.steps, 0);
        CHECK(run.summary.wander_ppm_per_s >= true_ppm_per_s);
        CHECK(run.summary.wander_ppm_per_s <= 16 * true_ppm_per_s);
        CHECK_WITHIN(&run, 2, 198, 80 * US, 160 * US);
        check_from(&run, -50, 250);
        finish(&run);
    }
}

static void a_halt_is_one_step_that_gains_its_length(void) {
    static const double halts_s[] = {0.001, 0.05, 3, 7200};
    for (uint64_t seed = 0; seed < 4 * (uint64_t)SEEDS; seed++) {
        clock_upset halt = {.at_s = 20.03, .halt_s = halts_s[seed % HP_COUNT(halts_s)]};
        double resumed_s = halt.at_s + halt.halt_s;
        scenario run = probed(&link_usb_high_speed, upset(crystal, &halt, 1), 20, seed);
        probe_more(&run, &link_usb_high_speed, resumed_s, resumed_s + 20, 200);
        align(&run);
        CHECK_INT(run.summary.steps, 1);
        CHECK_NEAR(run.summary.wander_ppm_per_s, CRYSTAL_PPM_PER_S, 0);
        CHECK_NEAR(run.summary.measured_hz, crystal.hz, 1000);
        hp_clock_step step = check_step_at(&run, 0, halt.at_s);
        CHECK(step.last_ticks - step.first_ticks < TICK_HZ);
        CHECK_NEAR(step.gained_ns, halt.halt_s * 1e9, 100 * US);
        CHECK_NEAR(step.hz_before, crystal.hz, 1000);
        CHECK_NEAR(step.hz_after, crystal.hz, 1000);
        CHECK_WITHIN(&run, 0, 19, 50 * US, 120 * US);
        CHECK_WITHIN(&run, resumed_s + 1, resumed_s + 20, 50 * US, 120 * US);
        check_from(&run, 19, halt.at_s);
        check_from(&run, halt.at_s, resumed_s);
        check_from(&run, resumed_s, resumed_s + 1);
        finish(&run);
    }
}

static void a_jump_ahead_is_one_step_that_loses_its_length(void) {
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        clock_upset jump = {.at_s = 10, .jump_s = seed % 2 ? 0.002 : 42.9};
        scenario run = probed(&link_usb_high_speed, upset(crystal, &jump, 1), 20, seed);
        align(&run);
        CHECK_INT(run.summary.steps, 1);
        CHECK_NEAR(check_step_at(&run, 0, 10).gained_ns, -jump.jump_s * 1e9, 500 * US);
        CHECK_WITHIN(&run, 9, 11, 200 * MS, 300 * MS);
        CHECK_WITHIN(&run, 11, 20, 50 * US, 120 * US);
        finish(&run);
    }
}

static void a_jump_back_is_one_step_whose_bound_covers_both_passes(void) {
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        clock_upset jump = {.at_s = 10, .jump_s = -2};
        scenario run = probed(&link_usb_high_speed, upset(crystal, &jump, 1), 20, seed);
        align(&run);
        CHECK_INT(run.summary.steps, 1);
        CHECK_NEAR(check_step_at(&run, 0, 10).gained_ns, 2e9, 200 * US);
        check_from(&run, 0, 10 - 1e-9);
        check_from(&run, 10, 20);
        CHECK_WITHIN(&run, 13, 20, 50 * US, 120 * US);
        finish(&run);
    }
}

static void a_change_of_rate_is_one_step_with_both_rates(void) {
    static const double changes[] = {-0.5, 1, -0.975, 0.004};
    for (uint64_t seed = 0; seed < 4 * (uint64_t)SEEDS; seed++) {
        clock_upset change = {.at_s = 20, .speed_change = changes[seed % HP_COUNT(changes)]};
        scenario run = probed(&link_usb_high_speed, upset(crystal, &change, 1), 40, seed);
        align(&run);
        CHECK_INT(run.summary.steps, 1);
        hp_clock_step step = check_step_at(&run, 0, 20);
        CHECK_NEAR(step.hz_before / crystal.hz, 1, 1e-5);
        CHECK_NEAR(step.hz_after / crystal.hz / (1 + change.speed_change), 1, 1e-5);
        CHECK_NEAR(step.gained_ns, 0, 200 * US);
        CHECK_WITHIN(&run, 0, 19, 50 * US, 120 * US);
        CHECK_WITHIN(&run, 19, 21, 200 * MS, 300 * MS);
        CHECK_WITHIN(&run, 21, 40, 50 * US, 120 * US);
        finish(&run);
    }
}

static void a_halt_next_to_the_first_or_last_probe_is_covered(void) {
    for (size_t gap = 0; gap < 19; gap++) {
        clock_upset halt = {.at_s = 0.1 * (double)gap + 0.05, .halt_s = 0.04};
        scenario run = {.clock = upset(crystal, &halt, 1), .random = {gap}};
        for (int i = 0; i < 20; i++)
            probe_more(&run, &link_usb_high_speed, 0.1 * i, 0.1 * i, 1);
        align(&run);
        CHECK_INT(run.summary.steps, 1);
        CHECK_NEAR(check_step_at(&run, 0, halt.at_s).gained_ns, 40 * MS, 1 * MS);
        check_from(&run, -1, 3);
        finish(&run);
    }
}

static void two_steps_close_together_are_covered(void) {
    for (uint64_t seed = 0; seed < 200; seed++) {
        hp_random random = {~seed};
        clock_upset both[] = {{.halt_s = 0.01}, {.jump_s = 0.03}};
        both[0].at_s = 5 + 0.3 * hp_random_unit(&random);
        both[1].at_s = 5 + 0.3 * hp_random_unit(&random);
        scenario run = probed(&link_usb_high_speed, upset(crystal, both, 2), 10, seed);
        align(&run);
        CHECK(run.summary.steps > 0);
        check_from(&run, 4.5, 6);
        finish(&run);
    }
}

static void many_sleeps_are_each_a_step_and_no_wander(void) {
    clock_upset sleeps[50];
    for (size_t i = 0; i < HP_COUNT(sleeps); i++)
        sleeps[i] = (clock_upset){.at_s = 3.0 * (double)(i + 1), .halt_s = 0.005};
    scenario run = probed(&link_usb_high_speed, upset(crystal, sleeps, HP_COUNT(sleeps)), 153, 1);
    align(&run);
    CHECK_INT(run.summary.steps, HP_COUNT(sleeps));
    CHECK_NEAR(run.summary.wander_ppm_per_s, CRYSTAL_PPM_PER_S, 0);
    for (size_t i = 0; i < HP_COUNT(sleeps); i++)
        CHECK_NEAR(check_step_at(&run, i, sleeps[i].at_s).gained_ns, 5 * MS, 0.5 * MS);
    check_from(&run, 0, 153);
    finish(&run);
}

static void a_step_on_a_loose_clock_is_told_from_its_wander(void) {
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        clock_model loose = {100004000, 500, 50 * M_PI, (double)seed, 0, NULL, 0};
        clock_upset halt = {.at_s = 100, .halt_s = 0.02};
        scenario run = probed(&link_usb_high_speed, upset(loose, &halt, 1), 200, seed);
        align(&run);
        CHECK_INT(run.summary.steps, 1);
        CHECK(run.summary.wander_ppm_per_s >= 20);
        check_step_at(&run, 0, 100);
        check_from(&run, 0, 200);
        finish(&run);
    }
}

static void a_counter_that_sleeps_between_all_probes_is_covered(void) {
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        hp_random random = {seed};
        clock_upset sleeps[200];
        for (size_t i = 0; i < HP_COUNT(sleeps); i++)
            sleeps[i] = (clock_upset){0.05 * (double)i, .halt_s = 0.045 * hp_random_unit(&random)};
        scenario run = probed(&link_lan, upset(exact, sleeps, HP_COUNT(sleeps)), 10, seed);
        align(&run);
        CHECK(run.summary.steps > 0);
        CHECK_WITHIN(&run, 0.2, 9.8, 300 * MS, 400 * MS);
        finish(&run);
    }
}

static void a_stuck_counter_is_a_step_as_long_as_the_run(void) {
    scenario run = probed(&link_lan, (clock_model){.first_ticks = 5}, 10, 1);
    align(&run);
    CHECK_INT(run.summary.steps, 1);
    CHECK_NEAR(hp_alignment_step(run.alignment, 0).gained_ns, 10e9, 0.2e9);
    CHECK_WITHIN(&run, 0, 10, 10e9, 31e9);
    finish(&run);
}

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

TEST_MAIN(TEST(every_link_tracks_a_drifting_crystal),
          TEST(the_bound_holds_when_the_rate_changes_as_fast_as_stated),
          TEST(events_hours_outside_the_probes_stay_within_their_bound),
          TEST(slow_first_and_last_probes_do_not_widen_the_ends),
          TEST(one_or_two_probes_allow_for_a_rate_five_percent_off),
          TEST(two_probes_that_refute_the_declared_rate_win),
          TEST(one_probe_that_refutes_the_declared_rate_still_gives_spans_a_length),
          TEST(a_declared_rate_that_is_plain_wrong_is_measured),
          TEST(a_coarse_counter_is_placed_to_about_a_tick), TEST(overlapping_probes_align),
          TEST(spans_keep_their_exact_length_when_the_declared_rate_fits),
          TEST(spans_on_a_drifting_clock_stretch_by_little_more_than_the_drift),
          TEST(probes_without_delay_place_an_exact_clock_exactly),
          TEST(huge_readings_and_a_million_probes_keep_every_nanosecond),
          TEST(a_period_that_is_not_whole_is_placed_to_the_tick),
          TEST(moving_both_origins_moves_every_placement_and_nothing_else),
          TEST(the_worst_bound_is_the_largest_of_every_reading),
          TEST(too_much_wander_is_raised_and_is_no_step),
          TEST(a_halt_is_one_step_that_gains_its_length),
          TEST(a_jump_ahead_is_one_step_that_loses_its_length),
          TEST(a_jump_back_is_one_step_whose_bound_covers_both_passes),
          TEST(a_change_of_rate_is_one_step_with_both_rates),
          TEST(a_halt_next_to_the_first_or_last_probe_is_covered),
          TEST(two_steps_close_together_are_covered),
          TEST(many_sleeps_are_each_a_step_and_no_wander),
          TEST(a_step_on_a_loose_clock_is_told_from_its_wander),
          TEST(a_counter_that_sleeps_between_all_probes_is_covered),
          TEST(a_stuck_counter_is_a_step_as_long_as_the_run),
          TEST(a_damaged_probe_is_rejected_and_changes_little), TEST(no_usable_probe_is_an_error),
          TEST(wild_probes_give_times_in_order_and_in_range))
