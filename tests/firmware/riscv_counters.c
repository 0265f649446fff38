/* Marks one long sleep by mtime and by mcycle, in which the low 32 bits of both wrap. In virtual
 * time QEMU's mcycle counts nanoseconds, asleep or not. */
#include <hilprof/riscv.h>

#include "tests/firmware/start.h"

enum {
    TIMER_HZ = 20,
    SLEEP_S = 450,
};

static const hp_name names[] = {{HP_NAME_KERNEL, 0, "sleep"}};

static volatile uint32_t interrupts;

static void on_timer(unsigned core) {
    (void)core;
    hp_tick(&board_clock);
    interrupts++;
}

int main(void) {
    static hp_clock cycles;
    static hp_lane lane;
    static hp_slot slots[HP_MIN_SLOTS];
    START(names, HP_FULL_DROP);
    hp_counter counter = hp_mcycle_counter(1000000000);
    if (!hp_clock_init(&cycles, &device, &counter) ||
        !hp_lane_init(&lane, &(hp_lane_config){.name = "mcycle",
                                               .clock = &cycles,
                                               .slots = slots,
                                               .slot_count = HP_MIN_SLOTS}))
        return 1;
    hp_wait_for_host(&device);

    board_start_timer(TIMER_HZ, on_timer);
    hp_kernel_start(0);
    hp_lane_kernel_start(&lane, 0);
    while (interrupts < SLEEP_S * TIMER_HZ)
        board_idle();
    hp_kernel_end(0);
    hp_lane_kernel_end(&lane, 0);
    hp_end(&device);
    return 0;
}
