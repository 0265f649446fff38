/* Start-up for RISC-V boards that run from RAM in machine mode, with all harts starting at once. */
#ifndef BOARD_RISCV_H
#define BOARD_RISCV_H

#include <stdint.h>

/* Debian's libgcc is chosen by an -march that cannot name this extension. */
__asm__(".option arch, +zicsr");

/* Causes of interrupts, and their bits in mie and mip. */
enum {
    SOFTWARE_INTERRUPT = 3,
    TIMER_INTERRUPT = 7,
    EXTERNAL_INTERRUPT = 11,
};

/* The board defines these. Hart 0 runs main(), and each other hart runs hart_main() once a software
 * interrupt has come. Interrupts are unmasked in both. */
void hart_main(unsigned hart);
void interrupt_handler(unsigned hart, unsigned cause);
_Noreturn void stop(int status);

static inline unsigned this_hart(void) {
    uintptr_t hart = 0;
    __asm__ volatile("csrr %0, mhartid" : "=r"(hart));
    return (unsigned)hart;
}

static inline void enable_interrupt(unsigned cause) {
    __asm__ volatile("csrs mie, %0" : : "r"((uintptr_t)1 << cause) : "memory");
}

static inline void mask_interrupts(void) {
    __asm__ volatile("csrci mstatus, 8" : : : "memory");
}

static inline void unmask_interrupts(void) {
    __asm__ volatile("csrsi mstatus, 8" : : : "memory");
}

#endif
