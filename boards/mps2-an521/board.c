/* Arm's MPS2+ with the AN521 image: an SSE-200, whose two Cortex-M33 cores run at 20 MHz. Both stay
 * in the secure state. Each counts time with its own SysTick. */
#include "boards/board.h"

#include "boards/common/cmsdk.h"
#include "boards/common/cortex_m.h"

enum {
    CPU_HZ = 20000000,
    TIMER0_INTERRUPT = 3,
    TIMER1_INTERRUPT = 4,
    MHU0_INTERRUPT = 6,
    UART0_RX_INTERRUPT = 32,
    INTERRUPTS,
    EXCLUSIVES_ARE_SHARED = 1 << 29,
};

/* One core's side of a message handling unit. */
typedef struct {
    volatile uint32_t status;
    volatile uint32_t set;
    volatile uint32_t clear;
    uint32_t reserved;
} doorbell;

#define UART0 ((cmsdk_uart *)0x50200000)
#define MHU0 ((doorbell *)0x50003000)
#define CORE_ID (*(const volatile uint32_t *)HP_CORE_ID_ADDRESS)
#define CORE1_VECTORS (*(volatile uint32_t *)0x50021114)
#define CORES_HELD (*(volatile uint32_t *)0x50021118)
#define AUXILIARY_CONTROL (*(volatile uint32_t *)0xE000E008)

static cmsdk_timer *const timers[BOARD_CORES] = {(cmsdk_timer *)0x50000000,
                                                 (cmsdk_timer *)0x50001000};
static cmsdk_link link;
static void (*run_core1)(unsigned core);

static struct {
    hp_systick systick;
    void (*timer_handler)(unsigned core);
    volatile bool woken;
} cores[BOARD_CORES];

static void on_receive(void) {
    cmsdk_uart_receive(&link);
    cores[0].woken = true;
}

static void on_timer(void) {
    unsigned core = CORE_ID;
    timers[core]->clear_interrupt = 1;
    cores[core].timer_handler(core);
    cores[core].woken = true;
}

static void on_doorbell(void) {
    unsigned core = CORE_ID;
    MHU0[core].clear = 1;
    cores[core].woken = true;
}

INTERRUPT_TABLE static const vector interrupts[INTERRUPTS] = {
    [TIMER0_INTERRUPT] = on_timer,
    [TIMER1_INTERRUPT] = on_timer,
    [MHU0_INTERRUPT] = on_doorbell,
    [UART0_RX_INTERRUPT] = on_receive,
};

static void set_up_core(void) {
    /* With no MPU all memory counts as private, and an atomic exchange would miss the other core.
     */
    AUXILIARY_CONTROL |= EXCLUSIVES_ARE_SHARED;
    enable_interrupt(MHU0_INTERRUPT);
}

hp_transport board_transport(void) {
    set_up_core();
    hp_transport transport = cmsdk_uart_transport(&link, UART0, CPU_HZ / 115200);
    enable_interrupt(UART0_RX_INTERRUPT);
    return transport;
}

hp_counter board_counter(void) {
    return systick_counter(&cores[CORE_ID].systick, CPU_HZ);
}

static void reset_core1(void) {
    set_up_core();
    run_core1(1);
    for (;;)
        __asm__ volatile("wfi");
}

void board_start_core(unsigned core, void (*run)(unsigned core)) {
    static uint64_t stack[512];
    static _Alignas(1024) struct {
        system_vectors system;
        vector interrupts[INTERRUPTS];
    } vectors;
    vectors.system = boot_vectors;
    vectors.system.stack = stack + sizeof stack / sizeof *stack;
    vectors.system.reset = reset_core1;
    for (size_t i = 0; i < INTERRUPTS; i++)
        vectors.interrupts[i] = interrupts[i];
    run_core1 = run;
    __asm__ volatile("dsb" : : : "memory");
    CORE1_VECTORS = (uintptr_t)&vectors;
    CORES_HELD &= ~(1U << core);
}

void board_start_timer(uint32_t hz, void (*handler)(unsigned core)) {
    unsigned core = CORE_ID;
    cores[core].timer_handler = handler;
    cmsdk_timer_repeat(timers[core], CPU_HZ / hz);
    enable_interrupt(TIMER0_INTERRUPT + core);
}

void board_wake(unsigned core) {
    __asm__ volatile("dsb" : : : "memory");
    MHU0[core].set = 1;
}

void board_idle(void) {
    unsigned core = CORE_ID;
    /* Nothing would wake the pump when the UART has room again. */
    if (!cores[core].timer_handler || (core == 0 && link.is_behind))
        return;
    mask_interrupts();
    if (!cores[core].woken)
        __asm__ volatile("wfi");
    unmask_interrupts();
    cores[core].woken = false;
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
}
