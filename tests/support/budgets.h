/* Judges a selection on columns that it was not shown, for tests and benchmarks. */
#ifndef TEST_BUDGETS_H
#define TEST_BUDGETS_H

#include "host/select/select.h"

typedef struct {
    double mean_error; /* in percent, over the hidden columns whose total is not 0 */
    double worst_error;
    double speedup;
    size_t intervals;      /* how many of those columns got one */
    size_t held;           /* how many of these hold the true total */
    double half_widths[8]; /* of each, in percent */
} test_verdict;

/* Selects from the file with `hidden` ignored: at most 8 names, joined by commas. With no budget
 * it is PKS on `score`, which may be NULL. */
test_verdict test_judge(const char *path, const char *hidden, const char *score, hp_budget budget,
                        uint64_t seed);

#endif
