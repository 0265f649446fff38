/* The band of host times that a steady piece allows, and the smooth line drawn through it. */
#ifndef HP_HOST_BAND_H
#define HP_HOST_BAND_H

#include "host/clock/facts.h"

/* Times count from the piece's first fact. Between two knots, each edge of the band is the straight
 * line, moved out by curvature * (x - left) * (right - x) / 2. */
typedef struct {
    int64_t ticks;
    double x; /* ticks since the first fact */
    double earliest_ns;
    double latest_ns;
    double line_ns; /* for the middle of the tick */
} hp_band_knot;

/* Nanoseconds per tick. */
typedef struct {
    double shortest;
    double longest;
    double likely;
} hp_period;

typedef struct {
    HP_VEC(hp_band_knot) knots; /* in order, at least one */
    double curvature;
    hp_period before; /* for going on beyond the first knot, wander aside */
    hp_period after;
    /* What the facts alone prove of the time from the first knot to the last. */
    double shortest_ns;
    double longest_ns;
} hp_band;

/* Fits a zeroed or used band to facts of both sides that a steady clock can meet. False when memory
 * runs out. */
bool hp_band_fit(hp_band *band, const hp_fact *facts, size_t count, double declared_period_ns,
                 double wander);
void hp_band_free(hp_band *band);

#endif
