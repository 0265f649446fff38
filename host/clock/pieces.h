/* Splits facts into pieces in which the clock ran steadily, and tells steps from wander. */
#ifndef HP_HOST_PIECES_H
#define HP_HOST_PIECES_H

#include "host/clock/facts.h"

/* Wander is kept as a fraction of the rate per nanosecond. */
#define HP_PPM_PER_S 1e-15

/* Indices of facts, both included. */
typedef struct {
    size_t first;
    size_t last;
} hp_fact_range;

typedef HP_VEC(hp_fact_range) hp_fact_ranges;

/* The most that a curve of host time over ticks can bend, if the rate changes by `wander`.
 * The margin allows for a period up to 4% longer than the given mean. */
static inline double hp_curvature(double wander, double period_ns) {
    return 1.125 * wander * period_ns * period_ns;
}

/* Fills an empty vector with the doubtful stretches, in order. Each holds one step or more, and
 * shares its end facts with the steady pieces beside it. Raises *wander if that explains the facts
 * better than steps do. False when memory runs out. */
bool hp_find_stretches(const hp_facts *facts, double *wander, hp_fact_ranges *stretches);

#endif
