/* RV32 and RV64 in machine mode, masking with mstatus.MIE. For several harts, define HP_CORES above
 * the highest mhartid.
 *
 * A handler is known by its clear MIE. One that sets it again, to let others nest, passes for a
 * thread and must not mark on a blocking lane. */
#ifndef HP_FIRMWARE_PORT_RISCV_H
#define HP_FIRMWARE_PORT_RISCV_H

#include "hilprof/device.h"

#define HP_PORT_PARALLEL (HP_CORES > 1)
#define HP_PORT_PER_THREAD

/* Since GCC 12, a plain -march=rv32imac leaves the CSR instructions out. */
#if __GNUC__ >= 12 && !defined(__riscv_zicsr)
#define HP_CSR(text) ".option push\n\t.option arch, +zicsr\n\t" text "\n\t.option pop"
#else
#define HP_CSR(text) text
#endif

enum {
    HP_MSTATUS_MIE = 8
};

typedef uintptr_t hp_port_state;

__attribute__((always_inline)) static inline hp_port_state hp_port_mask(void) {
    hp_port_state mstatus = 0;
    __asm__ volatile(HP_CSR("csrrci %0, mstatus, %1")
                     : "=r"(mstatus)
                     : "i"(HP_MSTATUS_MIE)
                     : "memory");
    return mstatus;
}

/* No trap comes while it is masked, so the rest of mstatus is as it was. */
__attribute__((always_inline)) static inline void hp_port_unmask(hp_port_state mstatus) {
    __asm__ volatile(HP_CSR("csrs mstatus, %0") : : "r"(mstatus) : "memory");
}

#if __riscv_xlen == 32
#define HP_LOAD "lw"
#define HP_STORE "sw"
#else
#define HP_LOAD "ld"
#define HP_STORE "sd"
#endif

#if HP_PORT_PARALLEL
#define HP_PUBLISH "fence rw, w\n\t"
#else
#define HP_PUBLISH ""
#endif

/* GCC 12 would publish the cursor with an atomic swap, which is slow, behind a wider fence. */
#define HP_PORT_STORES
__attribute__((always_inline)) static inline bool hp_port_store(hp_lane *lane, uint32_t word) {
    /* clang-format off */
    __asm__ goto(HP_LOAD " t0, %2(%0)\n\t"
                 HP_LOAD " t1, %3(%0)\n\t"
                 "bgeu t0, t1, %l[no_room]\n\t"
                 HP_LOAD " t1, %4(%0)\n\t"
                 "lw t1, 0(t1)\n\t"
                 "sw t1, 0(t0)\n\t"
                 "sw %1, 4(t0)\n\t"
                 "addi t0, t0, 8\n\t"
                 HP_PUBLISH
                 HP_STORE " t0, %2(%0)"
                 :
                 : "r"(lane), "r"(word), "i"(offsetof(hp_lane, cursor)),
                   "i"(offsetof(hp_lane, limit)), "i"(offsetof(hp_lane, counter))
                 : "t0", "t1", "memory"
                 : no_room);
    /* clang-format on */
    return true;
no_room:
    return false;
}

static inline bool hp_port_may_wait(hp_port_state mstatus) {
    return (mstatus & HP_MSTATUS_MIE) != 0;
}

static inline size_t hp_port_core(void) {
    size_t hart = 0;
#if HP_CORES > 1
    __asm__ volatile(HP_CSR("csrr %0, mhartid") : "=r"(hart));
#endif
    return hart;
}

#endif
