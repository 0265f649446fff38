/* Arm's MPS2 with the AN385 image: a Cortex-M3, a CMSDK UART and CMSDK timers, all at 25 MHz. */
#include "boards/board.h"

#include <hilprof/cortex_m.h>

#include "boards/common/cmsdk.h"
#include "boards/common/cortex_m.h"

enum {
    CPU_HZ = 25000000,
    UART0_RX_INTERRUPT = 0,
    TIMER1_INTERRUPT = 9,
};

#define UART0 ((cmsdk_uart *)0x40004000)
#define TIMER0 ((cmsdk_timer *)0x40000000)
#define TIMER1 ((cmsdk_timer *)0x40001000)

static cmsdk_link link;
static void (*timer_handler)(unsigned core);

static void on_receive(void) {
    cmsdk_uart_receive(&link);
}

static void on_timer(void) {
    TIMER1->clear_interrupt = 1;
    timer_handler(0);
}

INTERRUPT_TABLE static const vector interrupts[] = {
    [UART0_RX_INTERRUPT] = on_receive,
    [TIMER1_INTERRUPT] = on_timer,
};

hp_transport board_transport(void) {
    hp_transport transport = cmsdk_uart_transport(&link, UART0, CPU_HZ / 115200);
    enable_interrupt(UART0_RX_INTERRUPT);
    return transport;
}

hp_counter board_counter(void) {
    hp_counter cycles = hp_dwt_counter(CPU_HZ);
    return hp_counter_ticks(&cycles) ? cycles : cmsdk_timer_counter(TIMER0, CPU_HZ);
}

void board_start_timer(uint32_t hz, void (*handler)(unsigned core)) {
    timer_handler = handler;
    cmsdk_timer_repeat(TIMER1, CPU_HZ / hz);
    enable_interrupt(TIMER1_INTERRUPT);
}

void board_idle(void) {
}
