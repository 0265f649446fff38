/* What the driver needs from a tracer. Every instruction of these functions is counted. */
#ifndef BENCH_TRACER_H
#define BENCH_TRACER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The clock: one load, as a cycle counter would be. */
extern volatile uint32_t bench_clock;

/* Keeps bytes for the host to check. Its own instructions are not counted. */
void drive_output(const uint8_t *bytes, size_t size);

void tracer_init(void);
void tracer_start(uint16_t id);
void tracer_end(uint16_t id);
void tracer_drain(void);
void tracer_switch_off(void);

#endif
