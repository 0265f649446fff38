/* A small CUDA program's profile and traces, and stand-ins for the tools that need a GPU. */
#ifndef TEST_ACCEL_SIM_H
#define TEST_ACCEL_SIM_H

#include <stddef.h>

#define STAND_IN(name) (TEST_SOURCE_DIR "/tests/fixtures/accel_sim/" name)

/* The launches are gemm, relu, pool, and so on ten times over, so PKS picks launches 1, 2 and 3.
 * Simulated, those take 9000, 100 and 700 cycles, with two instructions and one L2 miss a cycle. */
enum {
    TEST_LAUNCHES = 30,
    TEST_CYCLES = 10 * (9000 + 100 + 700),
};

/* Writes profile.csv, and in `folder` kernelslist.g and the traces kernel-N<ending>, with N counted
 * from `first`. */
void test_write_traces(const char *folder, const char *ending, int first);

/* Points the HILPROF_* variables at the stand-ins, which note their calls in the file "calls". */
void test_use_stand_ins(void);

/* How often `part` is in the file, which need not exist. */
size_t test_count_in(const char *path, const char *part);

/* Returns once the file exists. */
void test_await_file(const char *path);

#endif
