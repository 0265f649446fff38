/* The UART and the timer of Arm's Cortex-M System Design Kit. */
#ifndef BOARD_CMSDK_H
#define BOARD_CMSDK_H

#include <hilprof/device.h>

#include "boards/common/inbox.h"

typedef struct {
    volatile uint32_t data;
    volatile uint32_t state;
    volatile uint32_t control;
    volatile uint32_t clear_interrupts;
    volatile uint32_t divider;
} cmsdk_uart;

typedef struct {
    volatile uint32_t control;
    volatile uint32_t value;
    volatile uint32_t reload;
    volatile uint32_t clear_interrupt;
} cmsdk_timer;

enum {
    CMSDK_TX = 1, /* in `state`, the buffer is full; in `control`, enabled */
    CMSDK_RX = 2,
    CMSDK_RX_INTERRUPTS = 8,
    CMSDK_TIMER_RUNS = 1,
    CMSDK_TIMER_INTERRUPTS = 8,
};

typedef struct {
    inbox received;
    cmsdk_uart *uart;
    volatile bool is_behind; /* the last write left bytes over */
} cmsdk_link;

/* For the UART's receive interrupt. */
static inline void cmsdk_uart_receive(cmsdk_link *link) {
    link->uart->clear_interrupts = CMSDK_RX;
    while (link->uart->state & CMSDK_RX)
        inbox_put(&link->received, (uint8_t)link->uart->data);
}

static inline size_t cmsdk_uart_write(void *context, const uint8_t *bytes, size_t size) {
    cmsdk_link *link = context;
    cmsdk_uart *uart = link->uart;
    size_t count = 0;
    while (count < size && !(uart->state & CMSDK_TX))
        uart->data = bytes[count++];
    link->is_behind = count < size;
    return count;
}

/* The caller then enables the receive interrupt. */
static inline hp_transport cmsdk_uart_transport(cmsdk_link *link, cmsdk_uart *uart,
                                                uint32_t divider) {
    link->uart = uart;
    uart->divider = divider;
    uart->control = CMSDK_TX | CMSDK_RX | CMSDK_RX_INTERRUPTS;
    /* QEMU looks for input only after a read of this register. */
    (void)uart->data;
    return (hp_transport){inbox_read, cmsdk_uart_write, link};
}

static inline hp_counter cmsdk_timer_counter(cmsdk_timer *timer, uint32_t tick_hz) {
    if (!timer->control) {
        timer->reload = timer->value = UINT32_MAX;
        timer->control = CMSDK_TIMER_RUNS;
    }
    return (hp_counter){
        .address = &timer->value,
        .tick_hz = tick_hz,
        .period = HP_PERIOD_32_BITS,
        .counts_down = true,
    };
}

static inline void cmsdk_timer_repeat(cmsdk_timer *timer, uint32_t period_ticks) {
    timer->reload = timer->value = period_ticks - 1;
    timer->control = CMSDK_TIMER_RUNS | CMSDK_TIMER_INTERRUPTS;
}

#endif
