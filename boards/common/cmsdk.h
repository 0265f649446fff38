/* The UART and the timer of Arm's Cortex-M System Design Kit. */
#ifndef BOARD_CMSDK_H
#define BOARD_CMSDK_H

#include <hilprof/device.h>

typedef struct {
    volatile uint32_t data;
    volatile uint32_t state;
    volatile uint32_t control;
    volatile uint32_t interrupts;
    volatile uint32_t divider;
} cmsdk_uart;

typedef struct {
    volatile uint32_t control;
    volatile uint32_t value;
    volatile uint32_t reload;
} cmsdk_timer;

enum {
    CMSDK_TX = 1, /* in `state`, the buffer is full; in `control`, enabled */
    CMSDK_RX = 2,
};

static inline size_t cmsdk_uart_read(void *context, uint8_t *bytes, size_t capacity) {
    cmsdk_uart *uart = context;
    size_t count = 0;
    while (count < capacity && (uart->state & CMSDK_RX))
        bytes[count++] = (uint8_t)uart->data;
    return count;
}

static inline size_t cmsdk_uart_write(void *context, const uint8_t *bytes, size_t size) {
    cmsdk_uart *uart = context;
    size_t count = 0;
    while (count < size && !(uart->state & CMSDK_TX))
        uart->data = bytes[count++];
    return count;
}

static inline hp_transport cmsdk_uart_transport(cmsdk_uart *uart, uint32_t divider) {
    uart->divider = divider;
    uart->control = CMSDK_TX | CMSDK_RX;
    /* QEMU looks for input only after a read of this register. */
    (void)uart->data;
    return (hp_transport){cmsdk_uart_read, cmsdk_uart_write, uart};
}

static inline hp_counter cmsdk_timer_counter(cmsdk_timer *timer, uint32_t tick_hz) {
    if (!timer->control) {
        timer->reload = timer->value = UINT32_MAX;
        timer->control = 1;
    }
    return (hp_counter){
        .address = &timer->value,
        .tick_hz = tick_hz,
        .period = HP_PERIOD_32_BITS,
        .counts_down = true,
    };
}

#endif
