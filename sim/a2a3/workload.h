/* A program for the chip, whether it came as JSON, as C or as a capture. */
#ifndef HP_SIM_A2A3_WORKLOAD_H
#define HP_SIM_A2A3_WORKLOAD_H

#include "sim/a2a3/runtime.h"

typedef struct {
    hp_kernels kernels;
    uint32_t block_dim; /* 0 if it does not say, here and in the next */
    uint32_t aicpu_threads;
    bool host_build_graph;
    bool computes; /* its tensors are real memory, which a scope's end gives back */
    bool has_size; /* it reads the size setting */
    HP_VEC(char *) warnings;

    void *state;
    bool (*run)(void *state, hp_a2a3 *chip, hp_error *error);
    void (*free)(void *state);
} hp_workload_program;

/* Fills a zeroed program with the settings' workload, its costs and its speed-ups, and settles the
 * clusters and threads. The program borrows the settings. Free it even after a failure. */
bool hp_workload_load(hp_workload_program *program, const hp_a2a3_settings *settings,
                      hp_error *error);
void hp_workload_free(hp_workload_program *program);

bool hp_workload_warn(hp_workload_program *program, hp_error *error, const char *format, ...)
    HP_PRINTF(3);

/* One loader for each form. They take over the input or the trace, even on failure. */
bool hp_workload_from_json(hp_workload_program *program, hp_input *input, hp_error *error);
bool hp_workload_from_trace(hp_workload_program *program, hp_trace *trace, hp_error *error);
bool hp_workload_from_library(hp_workload_program *program, const char *path,
                              const hp_a2a3_settings *settings, hp_error *error);
bool hp_workload_from_c(hp_workload_program *program, const hp_sim_workload *workload,
                        const hp_a2a3_settings *settings, hp_error *error);

#endif
