/* Runs the simulator as a user would, and finds things in its captures. */
#ifndef TEST_SIM_RUNS_H
#define TEST_SIM_RUNS_H

#include "tests/support/check.h"
#include "tests/support/files.h"
#include "tests/support/json.h"
#include "tests/support/loaded.h"
#include "tests/support/process.h"

#define TICKS_PER_US 50
#define RING(ring, local) ((uint64_t)(ring) << 32 | (local))

/* Simulates into run.hpc, and loads that. */
#define SIMULATE(...) (HILPROF(0, "sim", __VA_ARGS__), test_load("run.hpc"))

/* Writes w.json. The text has ' for each ". */
const char *test_workload(const char *format, ...) HP_PRINTF(1);

/* `text`, `count` times over, with commas between. */
const char *test_repeat(const char *text, int count);

/* The task's `index`th span of that kind, by start. */
const hp_span *test_task_span(const test_loaded *loaded, hp_span_kind kind, uint64_t task,
                              size_t index);

/* Ticks from the first dispatch to the last finish. */
int64_t test_makespan(const test_loaded *loaded);

/* The edges in order, as "0>1 0>4294967296 ". */
const char *test_edges(const hp_trace_edge *edges, size_t count);

bool test_same_bytes(const char *path, const char *other_path);

#endif
