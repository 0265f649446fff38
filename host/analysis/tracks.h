/* Spreads intervals over tracks, so that any two on one track are either nested or apart. */
#ifndef HP_HOST_TRACKS_H
#define HP_HOST_TRACKS_H

#include <stdint.h>

#include "host/base/map.h"
#include "host/base/vec.h"

/* A zeroed set is empty. */
typedef struct {
    HP_VEC(struct hp_track_stack) stacks; /* one for each track in use */
    size_t turn;
} hp_track_set;

/* Intervals must come by rising start, and at the same start by falling end. One that is `solitary`
 * never goes inside another that is. Returns the first track where the interval nests, else the
 * first that is free, else a new one; HP_NONE when memory runs out. */
uint32_t hp_track_set_place(hp_track_set *set, int64_t start, int64_t end, bool solitary);

/* Leaves the set empty. */
void hp_track_set_free(hp_track_set *set);

#endif
