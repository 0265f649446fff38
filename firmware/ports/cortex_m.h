/* Cortex-M0 and later, masking with PRIMASK. Markers must run privileged, and not in NMI or
 * HardFault handlers. For several cores, define HP_CORES, and HP_CORE_ID_ADDRESS as the register
 * that reads as the core's number. */
#ifndef HP_FIRMWARE_PORT_CORTEX_M_H
#define HP_FIRMWARE_PORT_CORTEX_M_H

#include "hilprof/device.h"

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

#if HP_PORT_PARALLEL
#define HP_PUBLISH "dmb\n\t"
#else
#define HP_PUBLISH ""
#endif

/* GCC needs up to six instructions more for this, mostly to save registers that it does not need.
 */
#define HP_PORT_STORES
__attribute__((always_inline)) static inline bool hp_port_store(hp_lane *lane, uint32_t word) {
    _Static_assert(offsetof(hp_lane, cursor) == 0 && offsetof(hp_lane, limit) == 4 &&
                       offsetof(hp_lane, counter) == 8,
                   "the offsets below");
#if __ARM_ARCH_ISA_THUMB >= 2
    __asm__ goto("ldrd r2, r3, [%0]\n\t"
                 "cmp r2, r3\n\t"
                 "bhs %l[no_room]\n\t"
                 "ldr r3, [%0, #8]\n\t"
                 "ldr r3, [r3]\n\t"
                 "strd r3, %1, [r2], #8\n\t" HP_PUBLISH "str r2, [%0]"
                 :
                 : "r"(lane), "r"(word)
                 : "r2", "r3", "cc", "memory"
                 : no_room);
#else
    __asm__ goto(".syntax unified\n\t"
                 "mov r2, %0\n\t"
                 "ldm r2, {r2, r3, r4}\n\t"
                 "cmp r2, r3\n\t"
                 "bhs %l[no_room]\n\t"
                 "ldr r3, [r4]\n\t"
                 "mov r4, %1\n\t"
                 "stm r2!, {r3, r4}\n\t" HP_PUBLISH "str r2, [%0]"
                 :
                 : "l"(lane), "r"(word)
                 : "r2", "r3", "r4", "cc", "memory"
                 : no_room);
#endif
    return true;
no_room:
    return false;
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
