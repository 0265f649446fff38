/* One direction of a link that may be faulty. Frames go in whole, and their bytes come out in order
 * once they have arrived. Times are the host's. */
#ifndef HP_SIM_CABLE_H
#define HP_SIM_CABLE_H

#include "host/base/random.h"
#include "host/base/vec.h"

typedef struct {
    int64_t delay_ns;  /* a frame takes from half to one and a half times this */
    double loss;       /* the chance that a frame vanishes */
    double corruption; /* the chance that one of its bits is flipped */
} hp_cable_faults;

/* Zero it, then set the faults and the seed. */
typedef struct {
    hp_cable_faults faults;
    hp_random random;
    int64_t last_arrival_ns;

    HP_VEC(uint8_t) bytes;
    HP_VEC(struct hp_arrival) arrivals;
    size_t bytes_taken;
    size_t arrivals_taken;
} hp_cable;

/* False when memory runs out. */
bool hp_cable_send(hp_cable *cable, const uint8_t *frame, size_t size, int64_t now_ns);

/* Takes bytes that have arrived by now_ns, and returns how many. */
size_t hp_cable_receive(hp_cable *cable, uint8_t *bytes, size_t capacity, int64_t now_ns);

/* When the next byte arrives, or INT64_MAX if the cable is empty. */
int64_t hp_cable_next_ns(const hp_cable *cable);

static inline size_t hp_cable_backlog(const hp_cable *cable) {
    return cable->bytes.count - cable->bytes_taken;
}

void hp_cable_free(hp_cable *cable);

#endif
