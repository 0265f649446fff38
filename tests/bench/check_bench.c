/* The gate's false alarms and detection: on made-up noise, whose truth is known, and on repeated
 * live recordings of the demo. Given captures of one program as arguments, it rates those alone. */
#include <stdio.h>

#include "tests/support/bench.h"
#include "tests/support/check.h"
#include "tests/support/demo.h"
#include "tests/support/files.h"
#include "tests/support/noisy_runs.h"
#include "tests/support/process.h"

enum {
    TRIALS = 2000,
    RECORDINGS = 60,
    SEVERAL = 5,
};

static void rate_model(const char *title, test_noise model, size_t per_side, bool has_target) {
    bench_heading(title);
    bench_figure("False alarms", test_gate_trials(model, per_side, TRIALS).failed_percent, "in 100",
                 BENCH_AT_MOST, 1, NULL);
    model.k0_slowdown = 0.1;
    bench_figure("One kernel 10% slower is named",
                 test_gate_trials(model, per_side, TRIALS).blames_k0_percent, "in 100",
                 has_target ? BENCH_AT_LEAST : BENCH_NO_TARGET, 99, NULL);
}

static void rate_models(void) {
    test_noise model = {.kernels = 1, .runs = 100, .noise = 0.05};
    rate_model("Gate: 1 kernel, 100 runs, 5% noise", model, 1, true);
    model.kernels = 100;
    rate_model("Gate: 100 kernels", model, 1, true);
    model.kernels = 10;
    rate_model("Gate: 10 kernels", model, 1, true);
    model.preempted = 0.03;
    rate_model("Gate: 10 kernels, 3% of runs pre-empted", model, 1, true);
    model.wander = model.offset = 0.05;
    rate_model("Gate: the same on a machine whose speed wanders by 5%", model, 1, false);
    rate_model("Gate: the same with 5 recordings a side", model, SEVERAL, false);
    model = (test_noise){.kernels = 10, .runs = 5, .noise = 0.05};
    rate_model("Gate: 10 kernels with only 5 runs each", model, 1, false);
}

static hp_baseline slice(const hp_baseline *all, size_t first, size_t count) {
    return (hp_baseline){.recordings = {all->recordings.items + first, count, count}};
}

/* The same as stretching each of the kernel's runs, and it can be undone. */
static void stretch(const hp_baseline *side, const char *name, double factor) {
    for (size_t i = 0; i < side->recordings.count; i++) {
        const hp_recording *recording = &side->recordings.items[i];
        for (size_t r = 0; r < recording->rows.count; r++) {
            hp_baseline_row *row = &recording->rows.items[r];
            if (strcmp(row->name, name) != 0)
                continue;
            row->typical_ns *= factor;
            row->mean_ns *= factor;
            row->deviation_ns *= factor;
        }
    }
}

/* The peer: a gate that fails any kernel whose total time is over the limit. */
static bool plain_gate_fails(const hp_baseline *baseline, const hp_baseline *current) {
    const hp_recording *model = baseline->recordings.items;
    for (size_t k = 0; k < model->rows.count; k++) {
        double totals_ns[2] = {0};
        for (size_t s = 0; s < 2; s++) {
            const hp_baseline *side = s ? current : baseline;
            for (size_t i = 0; i < side->recordings.count; i++) {
                const hp_recording *recording = &side->recordings.items[i];
                for (size_t r = 0; r < recording->rows.count; r++) {
                    const hp_baseline_row *row = &recording->rows.items[r];
                    if (strcmp(row->name, model->rows.items[k].name) == 0)
                        totals_ns[s] +=
                            row->mean_ns * (double)row->runs / (double)side->recordings.count;
                }
            }
        }
        if (totals_ns[1] > 1.05 * totals_ns[0])
            return true;
    }
    return false;
}

/* Checks every stretch of successive recordings against every other that it does not overlap. */
static void rate_sides(const hp_baseline *all, size_t before, size_t after) {
    static const double slowdowns[] = {0.1, 0.25, 0.5, 1};
    const hp_recording *model = all->recordings.items;
    size_t count = all->recordings.count;
    double pairs = 0;
    double alarms = 0;
    double plain_alarms = 0;
    double named[HP_COUNT(slowdowns)] = {0};
    for (size_t a = 0; a + before <= count; a++) {
        for (size_t b = 0; b + after <= count; b++) {
            if (a < b + after && b < a + before)
                continue;
            hp_baseline baseline = slice(all, a, before);
            hp_baseline current = slice(all, b, after);
            const char *suspect = model->rows.items[(size_t)pairs++ % model->rows.count].name;
            alarms += test_gate(&baseline, &current, "").failed;
            plain_alarms += plain_gate_fails(&baseline, &current);
            for (size_t i = 0; i < HP_COUNT(slowdowns); i++) {
                stretch(&current, suspect, 1 + slowdowns[i]);
                named[i] += test_gate(&baseline, &current, suspect).blames_suspect;
                stretch(&current, suspect, 1 / (1 + slowdowns[i]));
            }
        }
    }
    if (pairs == 0)
        return;
    bench_figure(test_format("%zu against a baseline of %zu: false alarms", after, before),
                 100 * alarms / pairs, "in 100", BENCH_NO_TARGET, 0,
                 test_format("totals against the limit %.0f", 100 * plain_alarms / pairs));
    for (size_t i = 0; i < HP_COUNT(slowdowns); i++)
        bench_figure(test_format("  one kernel %.0f%% slower is named", 100 * slowdowns[i]),
                     100 * named[i] / pairs, "in 100", BENCH_NO_TARGET, 0, NULL);
}

static void add(hp_baseline *all, const char *path) {
    hp_error error;
    hp_trace *trace = NULL;
    CHECK_OK(hp_baseline_add_file(all, path, &trace, &error), &error);
    hp_trace_close(trace);
}

static void rate_recordings(const char *title, hp_baseline *all) {
    bench_heading(test_format("Gate: %zu recordings of %s", all->recordings.count, title));
    rate_sides(all, 1, 1);
    rate_sides(all, SEVERAL, 1);
    rate_sides(all, SEVERAL, SEVERAL);
    hp_baseline_free(all);
}

static void rate_board(const char *link) {
    hp_baseline all = {0};
    for (size_t i = 0; i < RECORDINGS; i++) {
        HILPROF(0, "record", link, "-o", "run.hpc");
        add(&all, "run.hpc");
    }
    rate_recordings(link, &all);
}

int main(int argc, char **argv) {
    if (argc > 1) {
        hp_baseline all = {0};
        for (int i = 1; i < argc; i++)
            add(&all, argv[i]);
        rate_recordings("the given files", &all);
        return 0;
    }
    bench_enter_scratch();
    rate_models();
    rate_board("board:native");
    if (test_exists(FIRMWARE("mps2-an385", "demo.elf")))
        rate_board("board:mps2-an385");
    return bench_status();
}
