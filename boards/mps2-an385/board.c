/* Arm's MPS2 with the AN385 image: a Cortex-M3, a CMSDK UART and a CMSDK timer, all at 25 MHz. */
#include "boards/board.h"

#include <hilprof/cortex_m.h>

#include "boards/common/cmsdk.h"

enum {
    CPU_HZ = 25000000
};

#define UART0 ((cmsdk_uart *)0x40004000)
#define TIMER0 ((cmsdk_timer *)0x40000000)

hp_transport board_transport(void) {
    return cmsdk_uart_transport(UART0, CPU_HZ / 115200);
}

hp_counter board_counter(void) {
    hp_counter cycles = hp_dwt_counter(CPU_HZ);
    return hp_counter_ticks(&cycles) ? cycles : cmsdk_timer_counter(TIMER0, CPU_HZ);
}

void board_idle(void) {
}
