/* Prints a benchmark's figures, each beside its target and a peer measured in the same run. */
#ifndef TEST_BENCH_H
#define TEST_BENCH_H

typedef enum {
    BENCH_NO_TARGET,
    BENCH_AT_MOST,
    BENCH_AT_LEAST,
} bench_goal;

void bench_heading(const char *title);

/* `peer` is free text such as "barectf 89", or NULL. */
void bench_figure(const char *name, double value, const char *unit, bench_goal goal, double target,
                  const char *peer);

/* For main() to return: 0 if every figure met its target, else 1. */
int bench_status(void);

/* Moves into an empty folder, which is removed when the program exits. */
void bench_enter_scratch(void);

double bench_now_s(void);

#endif
