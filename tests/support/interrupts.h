/* The check on tests/firmware/interrupts.c, which every board with a timer runs. */
#ifndef TEST_INTERRUPTS_H
#define TEST_INTERRUPTS_H

#include <stdbool.h>
#include <stddef.h>

/* Handlers that interrupt markers damage and lose nothing. On a full blocking lane a handler drops
 * and counts, and a thread loses nothing. */
void test_check_interrupts(const char *board, size_t cores, bool virtual_time);

#endif
