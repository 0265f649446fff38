/* What test firmware shares: one device, with the board's clock and one current lane. */
#ifndef TEST_FIRMWARE_START_H
#define TEST_FIRMWARE_START_H

#include "boards/board.h"

extern hp_device device;
extern hp_clock board_clock;

/* Sets them up. The lane is "main". */
void start(const hp_name *names, size_t name_count, hp_full_mode when_full);

/* The same on a transport of the caller's. */
void start_on(hp_transport link, const hp_name *names, size_t name_count, hp_full_mode when_full);

/* Called on a core other than 0, one at a time: gives it the small blocking lane "core N". Returns
 * that lane's clock. */
hp_clock *start_other_core(unsigned core);

#define START(names, when_full) start((names), sizeof(names) / sizeof *(names), (when_full))

/* Exactly two instructions for each of `count` turns. */
#if defined(__riscv)
static inline void spin(uint32_t count) {
    __asm__ volatile("1: addi %0, %0, -1\n\tbnez %0, 1b" : "+r"(count));
}
#elif defined(__thumb__)
static inline void spin(uint32_t count) {
    __asm__ volatile(".syntax unified\n1: subs %0, #1\n\tbne 1b" : "+l"(count) : : "cc");
}
#endif

#endif
