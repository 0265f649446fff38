/* QEMU's virt machine, with 32-bit or 64-bit harts: a 16550 UART behind a PLIC, and a CLINT whose
 * 10 MHz timer all harts share. */
#include "boards/board.h"

#include <hilprof/riscv.h>

#include "boards/common/inbox.h"
#include "boards/common/riscv.h"

typedef struct {
    volatile uint32_t low;
    volatile uint32_t high;
} halves;

#define FINISHER (*(volatile uint32_t *)0x00100000)
#define MSIP ((volatile uint32_t *)0x02000000)
#define MTIMECMP ((halves *)0x02004000)
#define MTIME ((halves *)0x0200BFF8)
#define PLIC_PRIORITY ((volatile uint32_t *)0x0C000000)
#define PLIC_HART0_ENABLE (*(volatile uint32_t *)0x0C002000)
#define PLIC_HART0_CLAIM (*(volatile uint32_t *)0x0C200004)
#define UART_DATA (*(volatile uint8_t *)0x10000000)
#define UART_INTERRUPTS (*(volatile uint8_t *)0x10000001)
#define UART_STATUS (*(volatile uint8_t *)0x10000005)

enum {
    MTIME_HZ = 10000000,
    UART_SOURCE = 10,
    UART_RECEIVED = 0x01,
    UART_ROOM = 0x20,
    FINISHER_PASS = 0x5555,
    FINISHER_FAIL = 0x3333 | 1 << 16,
};

static inbox received;

static struct {
    void (*run)(unsigned core);
    void (*timer_handler)(unsigned core);
    uint32_t period_ticks;
    volatile bool woken;
} harts[BOARD_CORES];

void stop(int status) {
    for (;;)
        FINISHER = status == 0 ? FINISHER_PASS : FINISHER_FAIL;
}

void hart_main(unsigned hart) {
    harts[hart].run(hart);
}

/* Interrupts are masked, so the comparison's halfway value does no harm. */
static void set_alarm(unsigned hart) {
    uint32_t high = 0;
    uint32_t low = 0;
    do {
        high = MTIME->high;
        low = MTIME->low;
    } while (high != MTIME->high);
    uint64_t alarm = ((uint64_t)high << 32 | low) + harts[hart].period_ticks;
    MTIMECMP[hart].low = (uint32_t)alarm;
    MTIMECMP[hart].high = (uint32_t)(alarm >> 32);
}

static void on_receive(void) {
    uint32_t source = PLIC_HART0_CLAIM;
    while (UART_STATUS & UART_RECEIVED)
        inbox_put(&received, UART_DATA);
    PLIC_HART0_CLAIM = source;
}

void interrupt_handler(unsigned hart, unsigned cause) {
    if (cause == SOFTWARE_INTERRUPT) {
        MSIP[hart] = 0;
    } else if (cause == TIMER_INTERRUPT) {
        harts[hart].timer_handler(hart);
        set_alarm(hart);
    } else {
        on_receive();
    }
    harts[hart].woken = true;
}

static size_t uart_write(void *context, const uint8_t *bytes, size_t size) {
    (void)context;
    size_t count = 0;
    while (count < size && (UART_STATUS & UART_ROOM))
        UART_DATA = bytes[count++];
    return count;
}

/* The FIFO stays off: in QEMU, switching it on while a byte waits stops reception for good. */
hp_transport board_transport(void) {
    PLIC_PRIORITY[UART_SOURCE] = 1;
    PLIC_HART0_ENABLE = 1 << UART_SOURCE;
    UART_INTERRUPTS = UART_RECEIVED;
    enable_interrupt(EXTERNAL_INTERRUPT);
    return (hp_transport){inbox_read, uart_write, &received};
}

hp_counter board_counter(void) {
    return hp_mtime_counter(MTIME, MTIME_HZ);
}

void board_start_core(unsigned core, void (*run)(unsigned core)) {
    harts[core].run = run;
    board_wake(core);
}

void board_start_timer(uint32_t hz, void (*handler)(unsigned core)) {
    unsigned hart = this_hart();
    harts[hart].timer_handler = handler;
    harts[hart].period_ticks = MTIME_HZ / hz;
    set_alarm(hart);
    enable_interrupt(TIMER_INTERRUPT);
}

void board_wake(unsigned core) {
    __asm__ volatile("fence" : : : "memory");
    MSIP[core] = 1;
}

void board_idle(void) {
    unsigned hart = this_hart();
    if (!harts[hart].timer_handler)
        return;
    mask_interrupts();
    if (!harts[hart].woken)
        __asm__ volatile("wfi");
    unmask_interrupts();
    harts[hart].woken = false;
    __asm__ volatile("fence" : : : "memory");
}
