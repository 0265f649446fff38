#include "host/clock/timebase.h"

#include "host/clock/ticks.h"

struct hp_stretch {
    int64_t ticks;
    hp_steady_time start;
};

/* Sums stop here, far above any real time and far below overflow. */
static int64_t later(int64_t ns, int64_t by_ns) {
    const int64_t limit_ns = INT64_C(1) << 61;
    return by_ns > limit_ns - ns ? limit_ns : ns + by_ns;
}

static hp_steady_time time_in(const struct hp_stretch *stretch, int64_t ticks) {
    hp_steady_time time = stretch->start;
    time.ns = later(time.ns, hp_ticks_to_ns(ticks - stretch->ticks, time.tick_hz));
    return time;
}

bool hp_timebase_make(hp_timebase *timebase, uint64_t first_tick_hz, const hp_clock_change *changes,
                      size_t count) {
    *timebase = (hp_timebase){0};
    if (!hp_vec_resize(&timebase->stretches, count + 1))
        return false;
    struct hp_stretch *stretch = timebase->stretches.items;
    stretch->start = (hp_steady_time){.known = true, .tick_hz = first_tick_hz};
    for (size_t i = 0; i < count; i++, stretch++) {
        const hp_clock_change *change = &changes[i];
        uint32_t lost = change->earlier_changes - (i ? changes[i - 1].earlier_changes + 1 : 0);
        bool unknown_sleep = change->slept && change->slept_ns == 0;
        timebase->lost_changes += lost;
        timebase->unknown_sleeps += unknown_sleep;
        hp_steady_time start = time_in(stretch, change->ticks);
        stretch->start.known = lost == 0;
        stretch[1].ticks = change->ticks;
        stretch[1].start = (hp_steady_time){
            .ns = later(start.ns, change->slept_ns),
            .era = start.era + (lost > 0 || unknown_sleep),
            .known = true,
            .tick_hz = change->tick_hz,
        };
    }
    return true;
}

hp_steady_time hp_timebase_at(const hp_timebase *timebase, int64_t ticks) {
    size_t low = 0;
    for (size_t high = timebase->stretches.count; high - low > 1;) {
        size_t middle = low + (high - low) / 2;
        if (timebase->stretches.items[middle].ticks <= ticks)
            low = middle;
        else
            high = middle;
    }
    return time_in(&timebase->stretches.items[low], ticks);
}

void hp_timebase_free(hp_timebase *timebase) {
    hp_vec_free(&timebase->stretches);
}
