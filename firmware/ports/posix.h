/* A process: threads stand for cores, and nothing interrupts a lane's own thread. */
#ifndef HP_FIRMWARE_PORT_POSIX_H
#define HP_FIRMWARE_PORT_POSIX_H

#include <stdbool.h>

#define HP_PORT_PARALLEL 1
#define HP_PORT_PER_THREAD _Thread_local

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
