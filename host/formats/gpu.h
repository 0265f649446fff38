/* What the spans of the GPU profilers' tables have in common.
 *
 * A launch's geometry is its shape, "224,1,1;32,4,1", and six integer attributes: the grid in
 * blocks, then the block in threads. A launch may have no duration. */
#ifndef HP_HOST_GPU_H
#define HP_HOST_GPU_H

#include <stddef.h>

enum {
    HP_GPU_AXES = 3,
    HP_GPU_SIZES = 2 * HP_GPU_AXES,
};

/* "grid_x" to "block_z". */
extern const char *const hp_gpu_size_keys[HP_GPU_SIZES];

/* A text attribute, where a file gives a kernel's symbol beside its readable name. */
#define HP_MANGLED_NAME_KEY "mangled_name"

/* Accel-Sim's label: the N of kernel-N.trace, which counts from 1 in each context. */
#define HP_TRACE_NUMBER_KEY "trace_number"

/* The `format` of a trace from Nsight Compute. Its metrics are attributes under the names that the
 * file gives them, in base units: nanoseconds, bytes, and rates per second. */
#define HP_NCU_FORMAT "ncu"

/* Pairs of its metrics whose quotient is a launch's duration in seconds, the best first. */
typedef struct {
    const char *cycles;
    const char *cycles_per_second;
} hp_ncu_clock;

enum {
    HP_NCU_CLOCKS = 5
};

extern const hp_ncu_clock hp_ncu_clocks[HP_NCU_CLOCKS];

#endif
