/* Prints a marker's time in nanoseconds, in the order of tracer.h's figures. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "tests/bench/host/tracer.h"

static double now_ns(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static int by_value(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void time_bursts(const char *way) {
    double bursts_ns[BURSTS];
    for (int i = 0; i < BURSTS; i++) {
        double began_ns = now_ns(CLOCK_MONOTONIC);
        tracer_mark(way, BURST_ZONES);
        bursts_ns[i] = now_ns(CLOCK_MONOTONIC) - began_ns;
        nanosleep(&(struct timespec){.tv_nsec = 500000}, NULL);
    }
    qsort(bursts_ns, BURSTS, sizeof *bursts_ns, by_value);
    double median_ns = bursts_ns[BURSTS / 2];
    printf("%f\n", median_ns / (2 * BURST_ZONES));
}

static void time_stream(const char *way) {
    const clockid_t clocks[] = {CLOCK_THREAD_CPUTIME_ID, CLOCK_PROCESS_CPUTIME_ID, CLOCK_MONOTONIC};
    double ns[3];
    for (int i = 0; i < 3; i++)
        ns[i] = now_ns(clocks[i]);
    tracer_mark(way, STREAM_ZONES);
    for (int i = 0; i < 3; i++)
        printf("%f\n", (now_ns(clocks[i]) - ns[i]) / (2 * STREAM_ZONES));
}

int main(int argc, char **argv) {
    const char *way = argc > 1 ? argv[1] : "";
    time_bursts(way);
    time_stream(way);
    return 0;
}
