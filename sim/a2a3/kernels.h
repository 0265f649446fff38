/* A workload's kernels, and what a run of each costs. */
#ifndef HP_SIM_A2A3_KERNELS_H
#define HP_SIM_A2A3_KERNELS_H

#include "hilprof/sim.h"
#include "host/trace/trace.h"

#define HP_NO_COST UINT64_MAX

enum {
    HP_MAX_KERNEL_ID = UINT16_MAX
};

/* The shapes of a task's tensors: for each, its rank and then its dimensions. */
typedef HP_VEC(uint32_t) hp_shapes;

typedef struct {
    hp_text name; /* 0 if no kernel has this id */
    void (*run)(const hp_sim_call *call);
    uint64_t ticks;
    double spread;
    double speedup;
    bool uncosted; /* it ran, and the capture of costs lacks it */
    bool guessed;  /* it ran with a shape that the capture of costs lacks */
} hp_kernel;

/* Zeroed, it is empty. */
typedef struct {
    hp_strings names;
    HP_VEC(hp_kernel) by_id;
    HP_VEC(struct hp_cost) costs;
    hp_map costs_by_key;
} hp_kernels;

/* The kernel with that id, added at the default cost if it is new. With no name it is func_ID. The
 * pointer lasts until the next call. NULL when memory runs out. */
hp_kernel *hp_kernels_define(hp_kernels *kernels, uint32_t id, const char *name, hp_error *error);

static inline const char *hp_kernel_name(const hp_kernels *kernels, size_t id) {
    return hp_strings_get(&kernels->names, kernels->by_id.items[id].name);
}

/* Fails if no kernel has that name. */
bool hp_kernels_speed_up(hp_kernels *kernels, const char *name, double factor, hp_error *error);

/* Takes mean costs by name and shape from a trace. Fails if it has none of the kernels. */
bool hp_kernels_learn_costs(hp_kernels *kernels, hp_trace *trace, hp_error *error);

/* The mean that was learnt for these shapes, else for any shape, else HP_NO_COST. */
uint64_t hp_kernels_learnt_ticks(hp_kernels *kernels, uint32_t id, const hp_shapes *shapes);

void hp_kernels_free(hp_kernels *kernels);

/* Reads a span's shape. One that is no list of numbers gives none. False when memory runs out. */
bool hp_shapes_parse(const char *text, hp_shapes *shapes);

/* A span's duration in the chip's ticks. */
uint64_t hp_a2a3_duration(const hp_trace *trace, uint32_t clock, int64_t ticks);

#endif
