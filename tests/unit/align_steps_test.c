/* Clocks that wander too much, halt, jump or change their rate. */
#include "tests/support/align_scenarios.h"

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

TEST_MAIN(TEST(too_much_wander_is_raised_and_is_no_step),
          TEST(a_halt_is_one_step_that_gains_its_length),
          TEST(a_jump_ahead_is_one_step_that_loses_its_length),
          TEST(a_jump_back_is_one_step_whose_bound_covers_both_passes),
          TEST(a_change_of_rate_is_one_step_with_both_rates),
          TEST(a_halt_next_to_the_first_or_last_probe_is_covered),
          TEST(two_steps_close_together_are_covered),
          TEST(many_sleeps_are_each_a_step_and_no_wander),
          TEST(a_step_on_a_loose_clock_is_told_from_its_wander),
          TEST(a_counter_that_sleeps_between_all_probes_is_covered),
          TEST(a_stuck_counter_is_a_step_as_long_as_the_run))
