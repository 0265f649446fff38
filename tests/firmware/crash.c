/* Runs 1000 kernels into a flight recorder and resets itself inside the next. After the reset it
 * sends what the recorder holds. */
#include "boards/board.h"

#define AIRCR (*(volatile uint32_t *)0xE000ED0C)
#define SYSTEM_RESET 0x05FA0004

/* RAM that the start-up code leaves alone. */
#define KEPT_SLOTS ((hp_slot *)0x20010000)

static const hp_name names[] = {
    {HP_NAME_KERNEL, 1, "step"},
    {HP_NAME_KERNEL, 2, "doomed"},
    {HP_NAME_COUNTER, 1, "run"},
};

__attribute__((noinline, used)) static void crash(void) {
    for (;;)
        AIRCR = SYSTEM_RESET;
}

int main(void) {
    static hp_device device;
    static hp_clock clock;
    static hp_lane lane;
    static uint8_t kept_names[128];
    hp_device_init(&device, &(hp_config){BOARD_NAME, names, 3, .transport = board_transport()});
    hp_counter counter = board_counter();
    (void)hp_clock_init(&clock, &device, &counter);
    hp_lane_config config = {"main", &clock, KEPT_SLOTS, 512, .when_full = HP_FULL_OVERWRITE};
    if (hp_lane_recover(&lane, &config)) {
        hp_wait_for_host(&device);
        hp_end(&device);
        return 0;
    }
    if (!hp_lane_init(&lane, &config) || !hp_keep_names(&device, kept_names, sizeof kept_names))
        return 1;
    hp_lane_use(&lane);
    for (uint32_t run = 0; run < 1000; run++) {
        hp_kernel_start(1);
        hp_work(1, run);
        hp_kernel_end(1);
    }
    hp_kernel_start(2);
    crash();
}
