/* Exact conversion of counter ticks to nanoseconds. */
#ifndef HP_HOST_TICKS_H
#define HP_HOST_TICKS_H

#include <stdint.h>

#define HP_NS_PER_MS INT64_C(1000000)
#define HP_NS_PER_S INT64_C(1000000000)

/* Rounds to the nearest nanosecond, and saturates at about 146 years either way, so that the
 * difference of two results cannot overflow. `tick_hz` is above 0. */
int64_t hp_ticks_to_ns(int64_t ticks, uint64_t tick_hz);

#endif
