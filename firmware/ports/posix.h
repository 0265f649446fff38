/* A process: threads stand for cores, and nothing interrupts a lane's own thread. */
#ifndef HP_FIRMWARE_PORT_POSIX_H
#define HP_FIRMWARE_PORT_POSIX_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define HP_PORT_PARALLEL 1
#define HP_PORT_PER_THREAD _Thread_local

/* Set by hilprof/host.h's library, which gives a thread its lane when it first marks. */
#define HP_PORT_ADOPTS
extern void (*hp_port_adopt)(void);

#define HP_PORT_CRC
uint32_t hp_port_crc(const uint8_t *bytes, size_t size);

typedef int hp_port_state;

static inline hp_port_state hp_port_mask(void) {
    return 0;
}

static inline void hp_port_unmask(hp_port_state state) {
    (void)state;
}

static inline bool hp_port_may_wait(hp_port_state state) {
    (void)state;
    return true;
}

static inline unsigned hp_port_core(void) {
    return 0;
}

#endif
