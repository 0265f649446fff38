#include "tests/support/bench.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "tests/support/check.h"

static bool missed;

void bench_heading(const char *title) {
    printf("\n%s\n", title);
}

void bench_figure(const char *name, double value, const char *unit, bench_goal goal, double target,
                  const char *peer) {
    bool met = goal == BENCH_AT_MOST ? value <= target : value >= target;
    char verdict[64] = "";
    if (goal != BENCH_NO_TARGET) {
        (void)snprintf(verdict, sizeof verdict, "target %s %g: %s",
                       goal == BENCH_AT_MOST ? "<=" : ">=", target, met ? "met" : "MISSED");
        missed |= !met;
    }
    printf("  %-46s %10.2f %-12s %-24s %s\n", name, value, unit, verdict, peer ? peer : "");
    (void)fflush(stdout);
}

int bench_status(void) {
    return missed;
}

void bench_enter_scratch(void) {
    test_enter_scratch();
    (void)atexit(test_leave_scratch);
}

double bench_now_s(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}
