#include "boards/common/riscv.h"

extern uint32_t bss_start[], bss_end[];

int main(void);

/* Not in .bss, which hart 0 clears while the others are already on their stacks. */
__attribute__((section(".stacks"), used)) static _Alignas(16) uint8_t stacks[BOARD_CORES][1 << 13];

__attribute__((interrupt, aligned(4))) static void trap(void) {
    intptr_t cause = 0;
    __asm__ volatile("csrr %0, mcause" : "=r"(cause));
    if (cause >= 0)
        stop(1);
    interrupt_handler(this_hart(), (uint8_t)cause);
}

/* Returns the interrupts that are then pending. */
static uintptr_t sleep_masked(void) {
    uintptr_t pending = 0;
    __asm__ volatile("wfi\n\tcsrr %0, mip\n\tfence" : "=r"(pending) : : "memory");
    return pending;
}

__attribute__((used)) static void start_hart(unsigned hart) {
    __asm__ volatile("csrw mtvec, %0" : : "r"(trap));
    enable_interrupt(SOFTWARE_INTERRUPT);
    if (hart != 0) {
        while (!(sleep_masked() >> SOFTWARE_INTERRUPT & 1)) {
        }
        unmask_interrupts();
        hart_main(hart);
        return;
    }
    for (uint32_t *to = bss_start; to != bss_end;)
        *to++ = 0;
    unmask_interrupts();
    stop(main());
}

#define TEXT(number) #number
#define NUMBER(macro) TEXT(macro)

/* A hart that is one too many, or that has finished, sleeps for good. */
/* clang-format off */
__asm__(".pushsection .entry, \"ax\"\n"
        ".global entry\n"
        "entry:\n"
        "    .option push\n"
        "    .option norelax\n"
        "    la gp, __global_pointer$\n"
        "    .option pop\n"
        "    csrr a0, mhartid\n"
        "    li t0, " NUMBER(BOARD_CORES) "\n"
        "    bgeu a0, t0, 1f\n"
        "    addi t0, a0, 1\n"
        "    slli t0, t0, 13\n"
        "    la sp, stacks\n"
        "    add sp, sp, t0\n"
        "    call start_hart\n"
        "1:  wfi\n"
        "    j 1b\n"
        ".popsection");
/* clang-format on */
