/* One number per launch, and the summary that z-scores and projections need. */
#ifndef HP_HOST_SELECT_COLUMN_H
#define HP_HOST_SELECT_COLUMN_H

#include <stdbool.h>
#include <stddef.h>

/* The last four are of value x scale, so no finite input overflows or underflows them. */
typedef struct {
    const double *values; /* borrowed */
    bool varies;
    double scale; /* a power of two */
    double total;
    double mean;
    double deviation; /* of the population; 0 unless it varies */
    double reach;     /* the furthest that a value lies from the mean */
} hp_column;

/* `count` is at least 1, and every value is finite. */
hp_column hp_column_describe(const double *values, size_t count);

#endif
