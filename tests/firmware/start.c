#include "tests/firmware/start.h"

enum {
    OTHER_CORE_SLOTS = 64
};

hp_device device;
hp_clock board_clock;

void start(const hp_name *names, size_t name_count, hp_full_mode when_full) {
    start_on(board_transport(), names, name_count, when_full);
}

void start_on(hp_transport link, const hp_name *names, size_t name_count, hp_full_mode when_full) {
    static hp_lane lane;
    static hp_slot slots[BOARD_SLOTS];
    hp_device_init(&device, &(hp_config){
                                .name = BOARD_NAME,
                                .names = names,
                                .name_count = name_count,
                                .transport = link,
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

hp_clock *start_other_core(unsigned core) {
    static const char *const lane_names[] = {"", "core 1", "core 2", "core 3"};
    static hp_clock clocks[BOARD_CORES];
    static hp_lane lanes[BOARD_CORES];
    static hp_slot slots[BOARD_CORES][OTHER_CORE_SLOTS];
    hp_counter counter = board_counter();
    hp_clock *clock = counter.per_core ? &clocks[core] : &board_clock;
    if (counter.per_core)
        (void)hp_clock_init(clock, &device, &counter);
    (void)hp_lane_init(&lanes[core], &(hp_lane_config){
                                         .name = lane_names[core],
                                         .clock = clock,
                                         .slots = slots[core],
                                         .slot_count = OTHER_CORE_SLOTS,
                                         .when_full = HP_FULL_BLOCK,
                                     });
    hp_lane_use(&lanes[core]);
    return clock;
}
