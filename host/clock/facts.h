/* What probes prove. Let T(x) be the host time at which the counter first read x or more: each
 * probe limits T from below at one reading and from above at another. */
#ifndef HP_HOST_FACTS_H
#define HP_HOST_FACTS_H

#include "host/base/vec.h"
#include "host/clock/align.h"

typedef enum {
    HP_EARLIEST, /* T(ticks) is host_ns or later */
    HP_LATEST,   /* T(ticks) is host_ns or earlier */
} hp_side;

static inline hp_side hp_other_side(hp_side side) {
    return side == HP_LATEST ? HP_EARLIEST : HP_LATEST;
}

typedef struct {
    int64_t ticks;
    int64_t host_ns;
    hp_side side;
} hp_fact;

typedef HP_VEC(hp_fact) hp_facts;

/* Fills an empty vector with two facts per usable probe, in order of ticks, and counts the probes
 * that are impossible or out of order. False when memory runs out. */
bool hp_facts_from_probes(const hp_probe *probes, size_t count, hp_facts *facts, size_t *rejected);

/* How far apart two readings are, in either order and without overflow. */
static inline double hp_ticks_apart(int64_t a, int64_t b) {
    return (double)(a < b ? (uint64_t)b - (uint64_t)a : (uint64_t)a - (uint64_t)b);
}

/* The mean nanoseconds per tick from one fact to another; rough if they are close. */
static inline double hp_facts_period(const hp_fact *a, const hp_fact *b) {
    double ticks = hp_ticks_apart(a->ticks, b->ticks);
    return (double)llabs(b->host_ns - a->host_ns) / (ticks > 1 ? ticks : 1);
}

#endif
