#include "sim/cable.h"

#include <string.h>

struct hp_arrival {
    int64_t time_ns;
    size_t size; /* not yet taken */
};

static bool happens(hp_cable *cable, double chance) {
    return chance > 0 && hp_random_unit(&cable->random) < chance;
}

static void forget_taken(hp_cable *cable) {
    cable->bytes.count -= cable->bytes_taken;
    memmove(cable->bytes.items, cable->bytes.items + cable->bytes_taken, cable->bytes.count);
    cable->arrivals.count -= cable->arrivals_taken;
    memmove(cable->arrivals.items, cable->arrivals.items + cable->arrivals_taken,
            cable->arrivals.count * sizeof *cable->arrivals.items);
    cable->bytes_taken = cable->arrivals_taken = 0;
}

bool hp_cable_send(hp_cable *cable, const uint8_t *frame, size_t size, int64_t now_ns) {
    if (size == 0 || happens(cable, cable->faults.loss))
        return true;
    if (cable->bytes_taken > hp_cable_backlog(cable))
        forget_taken(cable);

    int64_t delay_ns = cable->faults.delay_ns;
    int64_t time_ns =
        now_ns + delay_ns / 2 + (int64_t)hp_random_below(&cable->random, (uint64_t)delay_ns + 1);
    if (time_ns > cable->last_arrival_ns)
        cable->last_arrival_ns = time_ns;
    if (!hp_vec_reserve(&cable->bytes, cable->bytes.count + size) ||
        !hp_vec_push(&cable->arrivals, (struct hp_arrival){cable->last_arrival_ns, size}))
        return false;

    uint8_t *copy = memcpy(cable->bytes.items + cable->bytes.count, frame, size);
    cable->bytes.count += size;
    if (happens(cable, cable->faults.corruption)) {
        uint64_t bit = hp_random_below(&cable->random, size * 8);
        copy[bit / 8] ^= (uint8_t)(1U << bit % 8);
    }
    return true;
}

int64_t hp_cable_next_ns(const hp_cable *cable) {
    return cable->arrivals_taken < cable->arrivals.count
               ? cable->arrivals.items[cable->arrivals_taken].time_ns
               : INT64_MAX;
}

size_t hp_cable_receive(hp_cable *cable, uint8_t *bytes, size_t capacity, int64_t now_ns) {
    size_t size = 0;
    while (size < capacity && hp_cable_next_ns(cable) <= now_ns) {
        struct hp_arrival *arrival = &cable->arrivals.items[cable->arrivals_taken];
        size_t part = arrival->size < capacity - size ? arrival->size : capacity - size;
        size += part;
        arrival->size -= part;
        cable->arrivals_taken += arrival->size == 0;
    }
    if (size > 0)
        memcpy(bytes, cable->bytes.items + cable->bytes_taken, size);
    cable->bytes_taken += size;
    return size;
}

void hp_cable_free(hp_cable *cable) {
    hp_vec_free(&cable->bytes);
    hp_vec_free(&cable->arrivals);
}
