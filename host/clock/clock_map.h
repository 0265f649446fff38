/* The finished map from ticks to host times and bounds: straight segments between knots, and a ray
 * beyond each end. */
#ifndef HP_HOST_CLOCK_MAP_H
#define HP_HOST_CLOCK_MAP_H

#include "host/clock/band.h"

/* T(ticks), as facts.h defines it, is from host_ns - early_ns to host_ns + late_ns. */
typedef struct {
    int64_t ticks;
    int64_t host_ns;
    double early_ns;
    double late_ns;
} hp_knot;

/* A zeroed map is empty. */
typedef struct {
    HP_VEC(struct hp_segment) segments;
    hp_knot first;
    hp_knot last;
    /* The builder sets the next three, for the rays. */
    hp_period before;
    hp_period after;
    double wander;
    size_t *index; /* the segment that holds the first tick of each bucket of 2^shift ticks */
    unsigned shift;
} hp_clock_map;

/* base_ns + offset_ns, rounded and saturated. */
int64_t hp_offset_ns(int64_t base_ns, double offset_ns);

void hp_clock_map_start(hp_clock_map *map, hp_knot first);

/* Each goes on to a knot at or beyond the last, and is false when memory runs out. In a steady
 * segment the truth bends by at most `curvature`; in a doubtful one it merely never falls. */
bool hp_clock_map_add_steady(hp_clock_map *map, hp_knot knot, double curvature);
bool hp_clock_map_add_doubtful(hp_clock_map *map, hp_knot knot);

/* Call it after the last knot, before the two queries. False when memory runs out. */
bool hp_clock_map_finish(hp_clock_map *map);
void hp_clock_map_free(hp_clock_map *map);

hp_placement hp_clock_map_place(const hp_clock_map *map, int64_t ticks);
int64_t hp_clock_map_worst_ns(const hp_clock_map *map, int64_t first_ticks, int64_t last_ticks);

#endif
