/* Start-up and interrupts for Cortex-M boards. */
#ifndef BOARD_CORTEX_M_H
#define BOARD_CORTEX_M_H

#include <hilprof/cortex_m.h>

typedef void (*vector)(void);

typedef struct {
    void *stack;
    vector reset;
    vector faults[12];
    vector pendsv;
    vector systick;
} system_vectors;

extern const system_vectors boot_vectors;

/* Marks a board's array of handlers by interrupt number, which then follows boot_vectors. */
#define INTERRUPT_TABLE __attribute__((section(".interrupts"), used))

void reset_handler(void);

/* Firmware may define these. */
void pendsv_handler(void);
void systick_handler(void);

/* On the calling core. */
static inline void enable_interrupt(unsigned number) {
    volatile uint32_t *set_enable = (volatile uint32_t *)0xE000E100;
    __asm__ volatile("" : : : "memory");
    set_enable[number / 32] = 1U << number % 32;
}

#define SYSTICK_CONTROL (*(volatile uint32_t *)0xE000E010)
#define SYSTICK_RELOAD (*(volatile uint32_t *)0xE000E014)
#define SYSTICK_VALUE (*(volatile uint32_t *)0xE000E018)

enum {
    SYSTICK_RUNS = 1,
    SYSTICK_INTERRUPTS = 2,
    SYSTICK_ON_CPU_CLOCK = 4, /* and not on the chip's reference clock */
    SYSTICK_LONGEST_PERIOD = 1 << 24,
};

static inline void start_systick(uint32_t period_ticks, uint32_t options) {
    SYSTICK_RELOAD = period_ticks - 1;
    SYSTICK_VALUE = 0;
    SYSTICK_CONTROL = SYSTICK_RUNS | options;
}

/* hp_systick_counter(), made safe from the way that QEMU is late to reload it. */
hp_counter systick_counter(hp_systick *systick, uint32_t tick_hz);

static inline void mask_interrupts(void) {
    __asm__ volatile("cpsid i" : : : "memory");
}

static inline void unmask_interrupts(void) {
    __asm__ volatile("cpsie i" : : : "memory");
}

#endif
