#include <hilprof/hilprof.h>

#include "tests/bench/firmware/tracer.h"

static hp_device device;

static size_t write_all(void *context, const uint8_t *bytes, size_t size) {
    (void)context;
    drive_output(bytes, size);
    return size;
}

void tracer_init(void) {
    static hp_clock clock;
    static hp_lane lane;
    static hp_slot slots[2048];
    hp_device_init(&device, &(hp_config){.name = "bench", .transport.write = write_all});
    /* The driver moves the clock, so it stands still while the library checks it. */
    (void)hp_clock_init(
        &clock, &device,
        &(hp_counter){.address = &bench_clock, .tick_hz = 100000000, .period = HP_PERIOD_32_BITS});
    clock.stalled = false;
    (void)hp_lane_init(&lane,
                       &(hp_lane_config){.clock = &clock, .slots = slots, .slot_count = 2048});
    hp_lane_use(&lane);
}

void tracer_start(uint16_t id) {
    hp_kernel_start(id);
}

void tracer_end(uint16_t id) {
    hp_kernel_end(id);
}

void tracer_drain(void) {
    bench_clock += 1000000; /* 10 ms, after which the pump holds nothing back */
    while (hp_pump(&device)) {
    }
}

void tracer_switch_off(void) {
    hp_set_level(&device, HP_LEVEL_OFF);
}
