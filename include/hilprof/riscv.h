/* The counters that RISC-V harts have. For a board's own timer, fill in an hp_counter. */
#ifndef HILPROF_RISCV_H
#define HILPROF_RISCV_H

#include "hilprof/device.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The machine timer, whose address and rate the platform fixes. All harts share it, it runs while
 * they sleep, and markers read it in one load. Only its low 32 bits are used. */
hp_counter hp_mtime_counter(const volatile void *mtime, uint32_t tick_hz);

/* The calling hart's cycle counter. It may stop while the hart sleeps, and some chips start with it
 * inhibited, so ask hp_counter_ticks(). */
hp_counter hp_mcycle_counter(uint32_t cpu_hz);

#ifdef __cplusplus
}
#endif

#endif
