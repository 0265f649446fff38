/* What a board gives the demo and the test firmware. */
#ifndef BOARD_H
#define BOARD_H

#include <hilprof/hilprof.h>

/* The build defines BOARD_NAME, BOARD_CORES, BOARD_SLOTS (in each core's ring), and perhaps: */
#ifndef BOARD_HAS_TIMER
#define BOARD_HAS_TIMER 0
#endif
#ifndef BOARD_HAS_PROBE_CHANNEL
#define BOARD_HAS_PROBE_CHANNEL 0
#endif

/* Sets up the link to the host. Call it first. */
hp_transport board_transport(void);

/* With BOARD_HAS_PROBE_CHANNEL: the way for clock probes that do not queue behind events. */
hp_transport board_probe_transport(void);

/* Starts and returns the calling core's counter. */
hp_counter board_counter(void);

/* Starts a core from 1 to BOARD_CORES - 1. A board with one core need not define it. */
void board_start_core(unsigned core, void (*run)(unsigned core));

/* Lets other cores get on, while this one waits for them or for the host. A core whose timer runs
 * may sleep here until an interrupt or board_wake(), unless one came since its last call. */
void board_idle(void);

/* With BOARD_HAS_TIMER: interrupts the calling core about `hz` times a second, at least 20. */
void board_start_timer(uint32_t hz, void (*handler)(unsigned core));

/* With BOARD_HAS_TIMER and several cores: ends a core's present or next sleep. */
void board_wake(unsigned core);

/* Whether idle cores can sleep, and so need waking. */
#if BOARD_HAS_TIMER && BOARD_CORES > 1
#define BOARD_SLEEPS 1
#else
#define BOARD_SLEEPS 0
#endif

#endif
