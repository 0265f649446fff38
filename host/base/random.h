/* Seeded random numbers (SplitMix64), the same on every machine. Any state is a valid seed. */
#ifndef HP_HOST_RANDOM_H
#define HP_HOST_RANDOM_H

#include <stdint.h>

typedef struct {
    uint64_t state;
} hp_random;

static inline uint64_t hp_random_next(hp_random *random) {
    uint64_t mixed = random->state += 0x9E3779B97F4A7C15U;
    mixed = (mixed ^ mixed >> 30) * 0xBF58476D1CE4E5B9U;
    mixed = (mixed ^ mixed >> 27) * 0x94D049BB133111EBU;
    return mixed ^ mixed >> 31;
}

/* Uniform in [0, 1). */
static inline double hp_random_unit(hp_random *random) {
    return (double)(hp_random_next(random) >> 11) * 0x1p-53;
}

/* Uniform in [0, limit), for a limit above 0 and far below 2^64. */
static inline uint64_t hp_random_below(hp_random *random, uint64_t limit) {
    return hp_random_next(random) % limit;
}

#endif
