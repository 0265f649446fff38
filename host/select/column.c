#include "host/select/column.h"

#include <float.h>
#include <math.h>

static double scale_for(double magnitude) {
    if (magnitude == 0)
        return 1;
    return ldexp(1, -ilogb(fmax(magnitude, DBL_MIN)));
}

hp_column hp_column_describe(const double *values, size_t count) {
    double low = values[0];
    double high = values[0];
    for (size_t i = 1; i < count; i++) {
        low = values[i] < low ? values[i] : low;
        high = values[i] > high ? values[i] : high;
    }
    double scale = scale_for(fmax(-low, high));
    hp_column column = {.values = values, .varies = low < high, .scale = scale};

    /* Measured from the lowest value, a small spread on a huge offset keeps its digits. */
    double base = low * scale;
    double excess = 0;
    for (size_t i = 0; i < count; i++) {
        column.total += values[i] * scale;
        excess += values[i] * scale - base;
    }
    column.mean = base + excess / (double)count;

    double squares = 0;
    for (size_t i = 0; i < count; i++) {
        double offset = values[i] * scale - column.mean;
        squares += offset * offset;
    }
    column.deviation = sqrt(squares / (double)count);
    column.reach = fmax(column.mean - base, high * scale - column.mean);
    return column;
}
