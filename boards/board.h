/* What a board gives the demo and the test firmware. */
#ifndef BOARD_H
#define BOARD_H

#include <hilprof/hilprof.h>

/* The build defines BOARD_NAME, BOARD_CORES and BOARD_SLOTS (in each core's ring). */

/* Sets up the link to the host. Call it first. */
hp_transport board_transport(void);

/* Starts and returns the calling core's counter. */
hp_counter board_counter(void);

/* Starts a core from 1 to BOARD_CORES - 1. A board with one core need not define it. */
void board_start_core(unsigned core, void (*run)(unsigned core));

/* Lets other cores get on, while this one waits for them or for the host. */
void board_idle(void);

#endif
