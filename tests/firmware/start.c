#include "tests/firmware/start.h"

hp_device device;
hp_clock board_clock;

void start(const hp_name *names, size_t name_count, hp_full_mode when_full) {
    static hp_lane lane;
    static hp_slot slots[BOARD_SLOTS];
    hp_device_init(&device, &(hp_config){
                                .name = BOARD_NAME,
                                .names = names,
                                .name_count = name_count,
                                .transport = board_transport(),
                                .idle = board_idle,
                            });
    hp_counter counter = board_counter();
    (void)hp_clock_init(&board_clock, &device, &counter);
    (void)hp_lane_init(&lane, &(hp_lane_config){
                                  .name = "main",
                                  .clock = &board_clock,
                                  .slots = slots,
                                  .slot_count = BOARD_SLOTS,
                                  .when_full = when_full,
                              });
    hp_lane_use(&lane);
}
