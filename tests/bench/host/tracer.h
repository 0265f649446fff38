/* What driver.c times. */
#ifndef TEST_BENCH_HOST_TRACER_H
#define TEST_BENCH_HOST_TRACER_H

enum {
    BURST_ZONES = 1000,
    BURSTS = 300,
    STREAM_ZONES = 2000000,
    ALL_MARKERS = 2 * (BURSTS * BURST_ZONES + STREAM_ZONES),
};

/* Between bursts the tracer has time to catch up; in the one long stream it has none. */
typedef enum {
    BURST_WALL, /* the median burst */
    STREAM_THREAD_CPU,
    STREAM_PROCESS_CPU,
    STREAM_WALL,
    FIGURES,
} figure;

/* Begins and ends that many zones. `way` is the program's argument, or "". */
void tracer_mark(const char *way, int zones);

#endif
