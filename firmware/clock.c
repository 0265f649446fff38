/* Turns any counter into a 64-bit time that counts up.
 *
 * A direct counter (32 bits, at an address) is stored raw by markers. Its only state is one word,
 * the epoch, so any core can read the time with no lock. Other counters are read by code. */
#include "internal.h"

static uint64_t read_counter(const hp_counter *counter) {
    return counter->read ? counter->read(counter->context) : *counter->address;
}

uint64_t hp_clock_now(hp_clock *clock) {
    const hp_counter *counter = &clock->counter;
    if (clock->direct) {
        uint32_t epoch = HP_ACQUIRE(clock->epoch);
        return hp_time_in_epoch(epoch, *counter->address ^ clock->flip);
    }
    uint64_t reading = read_counter(counter);
    if (counter->period == 0)
        return reading;
    if (counter->counts_down)
        reading = counter->period - 1 - reading;
    if (reading < clock->previous)
        clock->base += counter->period;
    clock->previous = reading;
    return clock->base + reading;
}

uint64_t hp_clock_tick(hp_clock *clock) {
    hp_port_state state = hp_port_mask();
    bool wanted = HP_ACQUIRE(clock->probe_state) == HP_PROBE_WANTED;
    uint64_t now = hp_clock_now(clock);
    if (wanted) {
        clock->probe_received = now;
        HP_RELEASE(clock->probe_state, HP_PROBE_STAMPED);
    }
    uint32_t epoch = (uint32_t)(now >> HP_EPOCH_SHIFT);
    bool is_new = clock->direct && epoch != HP_PEEK(clock->epoch);
    if (is_new)
        HP_RELEASE(clock->epoch, epoch);
    hp_port_unmask(state);

    /* Each lane's next marker then notes the epoch, so a silence of any length fills no ring. */
    if (is_new)
        for (hp_lane *lane = HP_ACQUIRE(clock->device->lanes); lane; lane = HP_ACQUIRE(lane->next))
            if (lane->clock == clock)
                hp_lane_close(lane);
    return now;
}

void hp_tick(hp_clock *clock) {
    /* A timer's interrupt may start before the clock is set up. */
    if (HP_ACQUIRE(clock->device))
        (void)hp_clock_tick(clock);
}

static uint64_t read_masked(const hp_counter *counter) {
    hp_port_state state = hp_port_mask();
    uint64_t reading = read_counter(counter);
    hp_port_unmask(state);
    return reading;
}

bool hp_counter_ticks(const hp_counter *counter) {
    /* Enough for a 1 kHz counter on a 1 GHz core. */
    const uint32_t tries = 250000;
    uint64_t first = read_masked(counter);
    for (uint32_t i = 0; i < tries; i++)
        if (read_masked(counter) != first)
            return true;
    return false;
}
