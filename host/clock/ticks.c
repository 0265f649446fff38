#include "host/clock/ticks.h"

__extension__ typedef unsigned __int128 wide;

int64_t hp_ticks_to_ns(int64_t ticks, uint64_t tick_hz) {
    const uint64_t limit_ns = INT64_MAX / 2;
    uint64_t size = ticks < 0 ? 0 - (uint64_t)ticks : (uint64_t)ticks;
    wide scaled = (wide)size * HP_NS_PER_S + tick_hz / 2;
    /* Most durations fit the much quicker 64-bit division. */
    wide ns = scaled >> 64 ? scaled / tick_hz : (uint64_t)scaled / tick_hz;
    int64_t result = (int64_t)(ns > limit_ns ? limit_ns : ns);
    return ticks < 0 ? -result : result;
}
