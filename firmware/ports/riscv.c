#include "hilprof/riscv.h"

#include "port.h"

hp_counter hp_mtime_counter(const volatile void *mtime, uint32_t tick_hz) {
    return (hp_counter){.address = mtime, .tick_hz = tick_hz, .period = HP_PERIOD_32_BITS};
}

static uint64_t read_mcycle(void *context) {
    (void)context;
    uintptr_t low = 0;
#if __riscv_xlen == 32
    uint32_t high = 0;
    uint32_t high_after = 0;
    do {
        __asm__ volatile(HP_CSR("csrr %0, mcycleh\n\tcsrr %1, mcycle\n\tcsrr %2, mcycleh")
                         : "=r"(high), "=r"(low), "=r"(high_after));
    } while (high != high_after);
    return (uint64_t)high << 32 | low;
#else
    __asm__ volatile(HP_CSR("csrr %0, mcycle") : "=r"(low));
    return low;
#endif
}

hp_counter hp_mcycle_counter(uint32_t cpu_hz) {
    return (hp_counter){.read = read_mcycle, .tick_hz = cpu_hz, .per_core = true};
}
