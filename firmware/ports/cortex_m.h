/* Cortex-M0 and later, masking with PRIMASK. Markers must run privileged, and not in NMI or
 * HardFault handlers. For several cores, define HP_CORES, and HP_CORE_ID_ADDRESS as the register
 * that reads as the core's number. */
#ifndef HP_FIRMWARE_PORT_CORTEX_M_H
#define HP_FIRMWARE_PORT_CORTEX_M_H

#include <stdbool.h>
#include <stdint.h>

#define HP_PORT_PARALLEL (HP_CORES > 1)
#define HP_PORT_PER_THREAD

typedef uint32_t hp_port_state;

__attribute__((always_inline)) static inline hp_port_state hp_port_mask(void) {
    hp_port_state primask = 0;
    __asm__ volatile("mrs %0, primask\n\tcpsid i" : "=r"(primask) : : "memory");
    return primask;
}

__attribute__((always_inline)) static inline void hp_port_unmask(hp_port_state primask) {
    __asm__ volatile("msr primask, %0" : : "r"(primask) : "memory");
}

static inline bool hp_port_may_wait(hp_port_state primask) {
    uint32_t exception = 0;
    uint32_t basepri = 0;
    __asm__ volatile("mrs %0, ipsr" : "=r"(exception));
#if __ARM_ARCH_ISA_THUMB >= 2
    __asm__ volatile("mrs %0, basepri" : "=r"(basepri));
#endif
    return (primask | exception | basepri) == 0;
}

static inline unsigned hp_port_core(void) {
#if HP_CORES > 1
    return *(const volatile uint32_t *)HP_CORE_ID_ADDRESS;
#else
    return 0;
#endif
}

#endif
