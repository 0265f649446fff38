/* Budgeted selection's errors on columns that it was not shown: on the 12 public cases, beside the
 * figures recorded with them and our own PKS, and on generated profiles of GPU training. */
#include <math.h>
#include <stdio.h>

#include "tests/support/bench.h"
#include "tests/support/budgets.h"
#include "tests/support/check.h"
#include "tests/support/files.h"
#include "tests/support/json.h"
#include "tests/support/training.h"

enum {
    SEEDS = 10,
    PUBLIC_CASES = 12,
    NETWORKS = 10,
    MAX_CASES = 2 * NETWORKS,
};

typedef struct {
    const char *path;
    const char *hidden;
    const char *score;
    double pks_speedup; /* as recorded; 0 if ours is to be taken */
} trial;

typedef struct {
    trial cases[MAX_CASES];
    size_t count;
    yajl_val recorded; /* NULL for generated cases, which have no targets */
} suite;

static suite public_suite(void) {
    suite made = {.recorded = test_json(test_read(test_data("selection/cases.json"), NULL))};
    for (; made.count < PUBLIC_CASES; made.count++) {
        yajl_val entry = test_json_find(made.recorded, test_format("%zu", made.count));
        const char *hidden = "";
        for (size_t i = 0; i < test_json_count(entry, "hidden"); i++)
            hidden =
                test_format("%s,%s", hidden, test_json_text(entry, test_format("hidden/%zu", i)));
        made.cases[made.count] =
            (trial){test_data(test_format("selection/%s", test_json_text(entry, "table"))), hidden,
                    test_json_text(entry, "score_column"), test_json_real(entry, "pks_speedup")};
    }
    return made;
}

static suite generated_suite(void) {
    suite made = {0};
    for (size_t i = 0; i < NETWORKS; i++) {
        const char *path = test_format("network%zu.csv", i);
        test_write_training(path, 1000 + i, 15 + 20 * i, 1);
        made.cases[made.count++] = (trial){.path = path, .hidden = TRAINING_MEMORY_COLUMNS};
        made.cases[made.count++] = (trial){.path = path, .hidden = TRAINING_ARITHMETIC_COLUMNS};
    }
    return made;
}

static const char *recorded_mean(const suite *all, const char *who, const char *key) {
    if (!all->recorded)
        return NULL;
    double sum = 0;
    for (size_t i = 0; i < all->count; i++)
        sum += test_json_real(all->recorded, test_format("%zu/%s", i, key));
    return test_format("%s %.1f, recorded", who, sum / (double)all->count);
}

static bench_goal goal_in(const suite *all, bench_goal goal) {
    return all->recorded ? goal : BENCH_NO_TARGET;
}

static test_verdict judge_run(const suite *all, size_t run, hp_budget budget) {
    const trial *one = &all->cases[run / SEEDS];
    test_verdict verdict = test_judge(one->path, one->hidden, one->score, budget, run % SEEDS);
    CHECK(budget.speedup == 0 || verdict.speedup >= budget.speedup * (1 - 1e-9));
    return verdict;
}

static void compare_with_pks(const suite *all) {
    double runs = (double)(all->count * SEEDS);
    double pks = 0;
    double at_ours = 0;
    double at_recorded = 0;
    for (size_t run = 0; run < all->count * SEEDS; run++) {
        test_verdict theirs = judge_run(all, run, (hp_budget){0});
        pks += theirs.mean_error / runs;
        at_ours += judge_run(all, run, (hp_budget){.speedup = theirs.speedup}).mean_error / runs;
        hp_budget recorded = {.speedup = all->cases[run / SEEDS].pks_speedup};
        at_recorded += all->recorded ? judge_run(all, run, recorded).mean_error / runs : 0;
    }
    if (all->recorded)
        bench_figure("Mean error at PKS's recorded cost", at_recorded, "%", BENCH_AT_MOST, 3.7,
                     recorded_mean(all, "scikit-learn's PKS", "pks_error_pct"));
    bench_figure("Mean error at our PKS's cost", at_ours, "%", BENCH_NO_TARGET, 0,
                 test_format("our PKS %.1f", pks));
}

static void measure_at(const suite *all, int speedup, bench_goal goal, double target) {
    double mean = 0;
    for (size_t run = 0; run < all->count * SEEDS; run++)
        mean += judge_run(all, run, (hp_budget){.speedup = speedup}).mean_error;
    bench_figure(
        test_format("Mean error at %dx", speedup), mean / (double)(all->count * SEEDS), "%",
        goal_in(all, goal), target,
        recorded_mean(all, "nearest-medoid cover", test_format("cover_error_pct/%dx", speedup)));
}

static int ascending(const void *left, const void *right) {
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

static void measure_intervals(const suite *all) {
    HP_VEC(double) widths = {0};
    double given = 0;
    double held = 0;
    for (size_t run = 0; run < all->count * SEEDS; run++) {
        test_verdict verdict = judge_run(all, run, (hp_budget){.speedup = 3});
        given += verdict.intervals > 0;
        held += (double)verdict.held;
        for (size_t i = 0; i < verdict.intervals; i++)
            CHECK(hp_vec_push(&widths, verdict.half_widths[i]));
    }
    CHECK(widths.count > 0);
    qsort(widths.items, widths.count, sizeof(double), ascending);
    bench_figure("Cases with 95% intervals at 3x", given / SEEDS, "", goal_in(all, BENCH_AT_LEAST),
                 8, NULL);
    bench_figure("Intervals that hold the truth", 100 * held / (double)widths.count, "%",
                 BENCH_AT_LEAST, 93, NULL);
    bench_figure("Median half-width", widths.items[widths.count / 2], "%",
                 goal_in(all, BENCH_AT_MOST), 3, NULL);
    hp_vec_free(&widths);
}

static void measure_error(const suite *all, int percent) {
    double runs = (double)(all->count * SEEDS);
    double met = 0;
    double met_by_all = 0;
    double logs = 0;
    for (size_t run = 0; run < all->count * SEEDS; run++) {
        test_verdict verdict = judge_run(all, run, (hp_budget){.error = percent / 100.0});
        met += verdict.mean_error <= percent;
        met_by_all += verdict.worst_error <= percent;
        logs += log(verdict.speedup);
    }
    bench_figure(test_format("--error %d%%: met by the mean error", percent), 100 * met / runs, "%",
                 goal_in(all, BENCH_AT_LEAST), 90, NULL);
    bench_figure(test_format("--error %d%%: met on every hidden column", percent),
                 100 * met_by_all / runs, "%", goal_in(all, BENCH_AT_LEAST), 90, NULL);
    bench_figure(test_format("--error %d%%: speed-up, geometric mean", percent), exp(logs / runs),
                 "times", BENCH_NO_TARGET, 0, NULL);
}

static void measure(const char *title, suite all) {
    bench_heading(title);
    compare_with_pks(&all);
    measure_at(&all, 3, BENCH_AT_MOST, 1);
    measure_at(&all, 5, BENCH_NO_TARGET, 0);
    measure_at(&all, 10, BENCH_AT_MOST, 5);
    measure_intervals(&all);
    measure_error(&all, 2);
    measure_error(&all, 5);
}

int main(void) {
    bench_enter_scratch();
    measure("Budgeted selection: hidden columns of the 12 public cases, 10 seeds", public_suite());
    measure("Budgeted selection: 20 generated cases of GPU training, 10 seeds", generated_suite());
    return bench_status();
}
