/* The counters that Cortex-M cores have. For a board's own timer, fill in an hp_counter. */
#ifndef HILPROF_CORTEX_M_H
#define HILPROF_CORTEX_M_H

#include "hilprof/device.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Starts the DWT cycle counter of a Cortex-M3 or later. Some chips and all of QEMU's leave it at
 * 0, so ask hp_counter_ticks(). It stops while the core sleeps. */
hp_counter hp_dwt_counter(uint32_t cpu_hz);

/* Private; one per core. */
typedef struct {
    uint64_t base;
    uint32_t period;
    uint32_t elapsed;
    bool wrap_counted;
} hp_systick;

/* SysTick as the application or its RTOS has set it up, with any reload value, which may change.
 * If it is not running, it is started with the longest period and no interrupt. Read it at least
 * once per period: through hp_systick_interrupt() if it interrupts, else through hp_tick(). */
hp_counter hp_systick_counter(hp_systick *systick, uint32_t tick_hz);

/* Call this from the SysTick handler, once per interrupt, with the clock made from
 * hp_systick_counter(). It stays right even if the RTOS reads, and so clears, COUNTFLAG. */
void hp_systick_interrupt(hp_clock *clock);

#ifdef __cplusplus
}
#endif

#endif
