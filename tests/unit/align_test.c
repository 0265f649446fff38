/* Steady clocks: accuracy, bounds and exactness. */
#include "tests/support/align_scenarios.h"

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
          TEST(the_worst_bound_is_the_largest_of_every_reading))
