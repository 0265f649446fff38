#include "tests/support/budgets.h"

#include <math.h>

#include "host/select/estimate.h"
#include "tests/support/check.h"

static hp_estimate estimate_of(const hp_selection *selection, const double *column) {
    double *values = test_keep(calloc(selection->clusters.count, sizeof *values));
    for (size_t i = 0; i < selection->clusters.count; i++)
        values[i] = column[selection->clusters.items[i].representative];
    hp_estimate estimate;
    hp_error error;
    CHECK_OK(hp_estimate_total(selection, values, &estimate, &error), &error);
    return estimate;
}

test_verdict test_judge(const char *path, const char *hidden, const char *score, hp_budget budget,
                        uint64_t seed) {
    hp_select_options options = {.files = &path,
                                 .file_count = 1,
                                 .score = score,
                                 .ignore = hidden,
                                 .budget = budget,
                                 .seed = seed};
    hp_select_result result = {0};
    hp_error error;
    CHECK_OK(hp_select(&options, &result, &error), &error);
    test_verdict verdict = {.speedup = result.speedup};
    double judged = 0;
    for (size_t m = 0; m < result.launches.columns.count; m++) {
        const double *column = result.launches.columns.items[m].values.items;
        double truth = 0;
        for (size_t i = 0; i < result.launches.names.count; i++)
            truth += column[i];
        if (!result.plan.ignored.items[m] || truth == 0)
            continue;
        hp_estimate estimate = estimate_of(&result.selection, column);
        double miss = 100 * fabs(estimate.total / truth - 1);
        verdict.mean_error += (miss - verdict.mean_error) / ++judged;
        verdict.worst_error = fmax(verdict.worst_error, miss);
        if (!estimate.has_interval)
            continue;
        CHECK(verdict.intervals < HP_COUNT(verdict.half_widths));
        verdict.half_widths[verdict.intervals++] = 50 * (estimate.high - estimate.low) / truth;
        verdict.held += estimate.low <= truth && truth <= estimate.high;
    }
    CHECK(judged > 0);
    hp_select_result_free(&result);
    return verdict;
}
