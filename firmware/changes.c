/* A counter's announced changes of rate and sleeps. The latest few wait in the clock for the pump,
 * and not in a ring, so that neither a full ring nor the level can hide them. */
#include "internal.h"

/* Interrupts are masked. The pump checks the count again after copying an entry, in case it was
 * being replaced. */
static void announce(hp_clock *clock, uint64_t tick_hz, bool slept, uint64_t slept_ns) {
    uint32_t count = clock->change_count;
    struct hp_change_ *change = &clock->changes[count % HP_CHANGES_];
    change->ticks = hp_clock_now(clock);
    change->tick_hz = tick_hz;
    change->slept_ns = slept_ns;
    change->slept = slept;
    HP_POKE(clock->sweep_ticks, hp_sweep_ticks(tick_hz));
    HP_RELEASE(clock->change_count, count + 1);
    for (hp_lane *lane = HP_ACQUIRE(clock->device->lanes); lane; lane = HP_ACQUIRE(lane->next))
        if (lane->flight && lane->clock == clock && !clock->device->recovered)
            lane->flight->note_clock_change(lane);
}

void hp_clock_set_rate(hp_clock *clock, uint64_t tick_hz) {
    hp_port_state state = hp_port_mask();
    announce(clock, tick_hz, false, 0);
    hp_port_unmask(state);
}

void hp_clock_slept(hp_clock *clock, uint64_t slept_ns) {
    /* A slow counter may still read as it did for the last marker before the sleep. */
    (void)hp_counter_ticks(&clock->counter);
    hp_port_state state = hp_port_mask();
    uint32_t count = clock->change_count;
    announce(clock,
             count ? clock->changes[(count - 1) % HP_CHANGES_].tick_hz : clock->counter.tick_hz,
             true, slept_ns);
    hp_port_unmask(state);
}
