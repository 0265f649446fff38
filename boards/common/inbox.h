/* Bytes from a UART's receive interrupt, on their way to the pump. A UART holds a byte or a few, so
 * polling it would lose the requests that come while a kernel runs. */
#ifndef BOARD_INBOX_H
#define BOARD_INBOX_H

#include <stddef.h>
#include <stdint.h>

/* The positions wrap with their type. */
typedef struct {
    uint8_t bytes[UINT8_MAX + 1];
    uint8_t put;
    uint8_t taken;
} inbox;

/* A full inbox drops the byte; the host repeats what matters. */
static inline void inbox_put(inbox *box, uint8_t byte) {
    uint8_t next = (uint8_t)(box->put + 1);
    if (next == __atomic_load_n(&box->taken, __ATOMIC_ACQUIRE))
        return;
    box->bytes[box->put] = byte;
    __atomic_store_n(&box->put, next, __ATOMIC_RELEASE);
}

/* A transport's `read`, whose context is the inbox or a struct that starts with it. */
static inline size_t inbox_read(void *context, uint8_t *bytes, size_t capacity) {
    inbox *box = context;
    uint8_t put = __atomic_load_n(&box->put, __ATOMIC_ACQUIRE);
    uint8_t taken = box->taken;
    size_t count = 0;
    while (count < capacity && taken != put)
        bytes[count++] = box->bytes[taken++];
    __atomic_store_n(&box->taken, taken, __ATOMIC_RELEASE);
    return count;
}

#endif
