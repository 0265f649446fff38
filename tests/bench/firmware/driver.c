/* Gives a tracer 500 unnested kernel runs, with ids from 1 to 60 and gaps that are log-uniform from
 * 200 to 200,000 ticks. bench_firmware finds each stage in QEMU's log by its function's name. */
#include "boards/board.h"
#include "tests/bench/firmware/tracer.h"

#define STAGE __attribute__((noinline, used))

enum {
    PAIRS = 500,
    GAP_STEPS = 1000,
};

volatile uint32_t bench_clock;

static uint32_t gaps[2 * PAIRS];
static uint16_t ids[PAIRS];
static hp_transport uart;

static uint32_t random_below(uint32_t limit) {
    static uint32_t state = 1;
    state = state * 1664525U + 1013904223U;
    return (state >> 8) % limit;
}

/* 1000 gaps in equal ratios, shuffled. */
static void make_workload(void) {
    const uint64_t ratio = 16893628; /* 1000^(1/999) in 24 fractional bits */
    uint64_t gap = UINT64_C(200) << 16;
    for (uint32_t i = 0; i < GAP_STEPS; i++, gap = gap * ratio >> 24) {
        uint32_t other = random_below(i + 1);
        gaps[i] = gaps[other];
        gaps[other] = (uint32_t)(gap >> 16);
    }
    for (size_t i = 0; i < PAIRS; i++)
        ids[i] = (uint16_t)(1 + random_below(60));
}

STAGE void drive_output(const uint8_t *bytes, size_t size) {
    for (size_t sent = 0; sent < size;)
        sent += uart.write(uart.context, bytes + sent, size - sent);
}

#define RUN_PAIRS(count)                                                                           \
    for (size_t i = 0; i < (count); i++) {                                                         \
        bench_clock += gaps[2 * i];                                                                \
        tracer_start(ids[i]);                                                                      \
        bench_clock += gaps[2 * i + 1];                                                            \
        tracer_end(ids[i]);                                                                        \
    }

STAGE static void drive_first(void){RUN_PAIRS(1)}

STAGE static void drive_markers(void){RUN_PAIRS(PAIRS)}

STAGE static void drive_drain(void) {
    tracer_drain();
}

STAGE static void drive_off(void) {
    RUN_PAIRS(PAIRS)
}

int main(void) {
    uart = board_transport();
    make_workload();
    tracer_init();
    drive_first();
    tracer_drain();
    drive_markers();
    drive_drain();
    tracer_switch_off();
    drive_off();
    return 0;
}
