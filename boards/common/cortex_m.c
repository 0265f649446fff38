#include "boards/common/cortex_m.h"

extern uint32_t data_image[], data_start[], data_end[], bss_start[], bss_end[], stack_top[];

int main(void);

/* Semihosting, which makes QEMU exit with 0 or 1. With no debugger, a real chip stops here. */
static _Noreturn void stop(int status) {
    enum {
        SYS_EXIT = 0x18,
        APPLICATION_EXIT = 0x20026,
        RUN_TIME_ERROR = 0x20023
    };
    register uint32_t request __asm__("r0") = SYS_EXIT;
    register uint32_t reason __asm__("r1") = status == 0 ? APPLICATION_EXIT : RUN_TIME_ERROR;
    for (;;)
        __asm__ volatile("bkpt 0xab" : : "r"(request), "r"(reason) : "memory");
}

static void fault_handler(void) {
    stop(1);
}

void pendsv_handler(void) __attribute__((weak, alias("fault_handler")));
void systick_handler(void) __attribute__((weak, alias("fault_handler")));

void reset_handler(void) {
    const uint32_t *from = data_image;
    for (uint32_t *to = data_start; to != data_end;)
        *to++ = *from++;
    for (uint32_t *to = bss_start; to != bss_end;)
        *to++ = 0;
    stop(main());
}

static uint64_t (*read_systick)(void *context);

/* On a chip this waits a tick at most. In QEMU, SysTick stays at 1 until another thread reloads it,
 * which on a busy machine can take long, and time would stand still meanwhile. */
static uint64_t read_systick_once_reloaded(void *context) {
    while (SYSTICK_VALUE == 1) {
    }
    return read_systick(context);
}

hp_counter systick_counter(hp_systick *systick, uint32_t tick_hz) {
    hp_counter counter = hp_systick_counter(systick, tick_hz);
    read_systick = counter.read;
    counter.read = read_systick_once_reloaded;
    return counter;
}

__attribute__((section(".vectors"))) const system_vectors boot_vectors = {
    .stack = stack_top,
    .reset = reset_handler,
    .faults = {fault_handler, fault_handler},
    .pendsv = pendsv_handler,
    .systick = systick_handler,
};
