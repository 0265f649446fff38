/* What the reader and the writers must agree on. */
#ifndef HP_HOST_A2A3_LAYOUT_H
#define HP_HOST_A2A3_LAYOUT_H

#include "host/trace/store.h"

/* The largest time or offset, so that the sum or difference of two cannot overflow. */
#define HP_A2A3_MAX_TIME INT64_C(4000000000000000000)

/* The name of a kernel whose func_id is not known. */
#define HP_A2A3_UNKNOWN_KERNEL "func_-1"

/* The name of an imported capture's one device. */
#define HP_A2A3_DEVICE "a2a3"

enum {
    HP_A2A3_MAX_NUMBER = 65535,  /* of a core or a control thread */
    HP_A2A3_CONTROL_THREADS = 4, /* the most that the runtime has */
    HP_A2A3_CLUSTER_CORES = 3,
    HP_A2A3_COUNTS = 4,      /* a phase's loop, tasks, hits and misses */
    HP_A2A3_DEPTH_LISTS = 4, /* a phase's lists of queue depths */
    HP_A2A3_SHAPES = 3,      /* in each such list: AIC, AIV and MIX */
};

enum {
    HP_A2A3_DEVICE_CLOCK,
    HP_A2A3_HOST_CLOCK,
};

/* A task's flags. */
enum {
    HP_A2A3_FLAG_SYNC_START = 1,
    HP_A2A3_FLAG_MANUAL_SCOPE = 2,
    HP_A2A3_FLAG_ALLOCATION = 4,
    HP_A2A3_FLAG_EARLY_DISPATCH = 8,
};

/* A task's kernel slots. */
enum {
    HP_A2A3_SLOT_AIC,
    HP_A2A3_SLOT_AIV0,
    HP_A2A3_SLOT_AIV1,
};

/* The keys of attributes, and two names, in a trace's strings. */
typedef struct {
    hp_text counts[HP_A2A3_COUNTS];
    hp_text depths[HP_A2A3_DEPTH_LISTS][HP_A2A3_SHAPES];
    hp_text submit_index;
    hp_text handoff;
    hp_text receive;
    hp_text detail;
    hp_text submit;
    hp_text dispatch;
} hp_a2a3_words;

bool hp_a2a3_intern_words(hp_trace *trace, hp_a2a3_words *words, hp_error *error);

/* The files' keys for `counts` and `depths`. The last two counts are the queue's. */
extern const char *const hp_a2a3_count_keys[HP_A2A3_COUNTS];
extern const char *const hp_a2a3_depth_keys[HP_A2A3_DEPTH_LISTS];

/* "aic", "aiv" and NULL. */
extern const char *const hp_a2a3_core_types[3];

/* The slot whose kernel a core runs when a task fills them all, on a chip with `clusters`. */
unsigned hp_a2a3_slot(uint32_t core, bool is_vector, uint32_t clusters);

/* Which of a task's kernels ran on a core with that slot, or HP_NONE. */
uint32_t hp_a2a3_func_in(const uint32_t funcs[HP_TRACE_TASK_KERNELS], unsigned slot);

/* A task's runs, from which its kernels and blocks can be worked out. A zeroed tally is empty. */
typedef struct {
    uint32_t funcs[HP_TRACE_TASK_KERNELS];
    uint32_t runs[HP_TRACE_TASK_KERNELS];
} hp_a2a3_tally;

void hp_a2a3_tally_add(hp_a2a3_tally *tally, unsigned slot, uint32_t func);

/* Sets the task's funcs to those that ran. */
void hp_a2a3_tally_kernels(const hp_a2a3_tally *tally, hp_trace_task *task);

/* How many blocks of the task's kernels the runs amount to; at least 1. */
uint32_t hp_a2a3_tally_blocks(const hp_a2a3_tally *tally, const hp_trace_task *task);

typedef struct {
    int64_t first;
    int64_t last;
} hp_a2a3_range;

/* The earliest and the latest stamp on a clock; both 0 if it has none. */
hp_a2a3_range hp_a2a3_range_of(const hp_store *store, uint32_t clock);

#endif
