/* The a2a3 task runtime as a workload sees it. The calls are the orchestrator's: the rest of the
 * chip runs while they take virtual time. After one has failed, make no more. */
#ifndef HP_SIM_A2A3_RUNTIME_H
#define HP_SIM_A2A3_RUNTIME_H

#include "hilprof/hilprof.h"
#include "host/formats/a2a3/layout.h"
#include "sim/a2a3/kernels.h"
#include "sim/a2a3/settings.h"

enum {
    HP_A2A3_RINGS = 4,
    HP_A2A3_SCOPES = 64,
    HP_A2A3_MAX_BLOCKS = 1 << 20,
    HP_A2A3_HEAP_UNIT = 1024,
};

/* Three fields above the bits of a task's flags let a replay meet the same back-pressure. */
enum {
    HP_A2A3_ENDED_SHIFT = 4,  /* scopes that ended since the previous task */
    HP_A2A3_BEGUN_SHIFT = 10, /* scopes that began since then, and are still open */
    HP_A2A3_HEAP_SHIFT = 16,  /* its outputs, in heap units; the rest of the word */
};

/* What a replay knows of a task, in place of its arguments. It must outlast the run. */
typedef struct {
    uint64_t id;              /* in the capture */
    const uint64_t *edge_ids; /* likewise, one for each of `after` */
    uint32_t ring;
    bool unscoped; /* no scope holds it back from retiring */
    bool manual;
    uint64_t heap_bytes;
    const char *shape;
    const uint64_t *run_ticks[HP_TASK_KERNELS]; /* per slot, in the order of starting */
    uint32_t run_counts[HP_TASK_KERNELS];
} hp_a2a3_recorded;

typedef struct {
    int32_t kernels[HP_TASK_KERNELS]; /* defined ones, or HP_NO_KERNEL */
    uint32_t blocks;
    bool sync_start;
    bool allocation;
    uint64_t cost_ticks; /* HP_NO_COST leaves it to the kernels */
    const hp_sim_arg *args;
    size_t arg_count;
    const uint64_t *scalars; /* HP_SIM_MAX_SCALARS, if the workload computes */
    const uint64_t *after;
    size_t after_count;
    const hp_a2a3_recorded *recorded; /* or NULL */
} hp_a2a3_request;

typedef struct hp_a2a3 hp_a2a3;

/* Gives the tensor an external buffer. */
bool hp_a2a3_external(hp_a2a3 *chip, hp_tensor *tensor, uint64_t bytes, hp_error *error);

/* Gives each HP_NEW tensor its buffer. */
bool hp_a2a3_submit(hp_a2a3 *chip, const hp_a2a3_request *request, uint64_t *id, hp_error *error);

bool hp_a2a3_scope_begin(hp_a2a3 *chip, bool manual, hp_error *error);
bool hp_a2a3_scope_end(hp_a2a3 *chip, hp_error *error);

/* Time in the orchestration's own code. */
bool hp_a2a3_spend(hp_a2a3 *chip, uint64_t ticks, hp_error *error);

/* Ends every scope and waits for every task. A second call does nothing. */
bool hp_a2a3_finish(hp_a2a3 *chip, hp_error *error);

/* The runtime's error 5. */
#define hp_a2a3_fail_arguments(error, ...)                                                         \
    (hp_error_set((error), HP_ERROR_INPUT, __VA_ARGS__),                                           \
     hp_error_prefix((error), "error 5 (bad arguments)"), hp_failed())

typedef struct {
    char text[32];
} hp_a2a3_label;

/* "t7" or "r2t7". */
hp_a2a3_label hp_a2a3_task_label(uint64_t id);

static inline uint64_t hp_a2a3_padded(uint64_t bytes) {
    return (bytes + HP_A2A3_HEAP_UNIT - 1) / HP_A2A3_HEAP_UNIT * HP_A2A3_HEAP_UNIT;
}

#endif
