/* The geometry of bounded wander: curves y(x) whose second derivative is at most `curvature` in
 * size, held in by limits from below and above. x is in ticks and y in nanoseconds.
 *
 * Both sides share their code by storing a limit as a ceiling: a limit y <= v is the ceiling v,
 * and y >= v is the ceiling -v on -y. */
#ifndef HP_HOST_CONE_H
#define HP_HOST_CONE_H

#include "host/clock/facts.h"

/* Stands for "no limit"; unlike INFINITY it stays a number in sums and products. */
#define HP_NO_CEILING 1e40
#define HP_LONGEST_PERIOD_NS 1e18

/* A fact's ceiling, with y counted from the host time of `origin`. */
double hp_ceiling_of(const hp_fact *fact, const hp_fact *origin);

typedef struct {
    double x;
    double ceiling;
    int64_t ticks; /* for the caller */
} hp_corner;

/* The ceilings of one side that no two others imply. */
typedef HP_VEC(hp_corner) hp_hull;

/* Adds a ceiling at or beyond the last one, and drops those that it makes redundant. False when
 * memory runs out. */
bool hp_hull_add(hp_hull *hull, hp_corner corner, double curvature);

/* The ceiling that two corners imply at an x between them. */
double hp_hull_between(const hp_corner *left, const hp_corner *right, double x, double curvature);

typedef struct {
    double ceiling; /* at the cone's x; d further on, it is higher by slope d + curvature d^2 / 2 */
    double slope;
    double steepest; /* the slope is never above this */
    hp_hull hull;
    size_t pivot; /* the corner of `hull` that sets the other side's slope */
} hp_cone_edge;

/* Where a curve can be at x, and where it can go, given the limits up to x. */
typedef struct {
    double x;
    double curvature;
    hp_cone_edge edges[2]; /* by hp_side */
} hp_cone;

/* Starts a zeroed or used cone at x = 0, for curves whose slope stays within the two periods. */
void hp_cone_start(hp_cone *cone, double shortest_period, double longest_period);
void hp_cone_free(hp_cone *cone);

/* Moves on to `x`, which never falls, and adds a limit there, in constant time on average. False
 * when memory runs out. */
bool hp_cone_limit(hp_cone *cone, double x, double curvature, hp_side side, double ceiling);

/* Whether no curve meets all the limits. */
static inline bool hp_cone_is_empty(const hp_cone *cone) {
    return cone->edges[HP_EARLIEST].ceiling + cone->edges[HP_LATEST].ceiling < 0;
}

#endif
