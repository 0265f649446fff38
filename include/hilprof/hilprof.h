/* hilprof's markers. Each stores one record in a lane's ring, whole or not at all, and returns.
 *
 * A marker is safe in interrupt handlers on the lane's own core. No two cores or threads may use
 * one lane. Above the run-time level a marker reads no clock; above HP_MAX_LEVEL it is no code.
 * Names that end in an underscore are private. */
#ifndef HILPROF_H
#define HILPROF_H

#include "hilprof/device.h"

#ifdef __cplusplus
extern "C" {
#endif

/* 1 makes hp_submit_step() time the steps of a submit, at one more clock read each. */
#ifndef HP_SUBMIT_STEPS
#define HP_SUBMIT_STEPS 0
#endif

enum {
    HP_MAX_RANK = 8,
    HP_TASK_KERNELS = 3,
    HP_NO_KERNEL = -1,
    HP_MAX_STEPS = 8
};

/* ---- Private: a record's first word is its id, its type and the number of values after it. */

enum {
    HP_KERNEL_START_,
    HP_KERNEL_END_,
    HP_ZONE_END_,
    HP_SHAPE_,
    HP_WORK_,
    HP_PHASE_,
    HP_SUBMIT_,
    HP_ZONE_BEGIN_,
    HP_INSTANT_,
    HP_COUNTER_,
    HP_TASK_,
    HP_DISPATCH_,
    HP_FINISH_,
    HP_EDGE_,
    HP_STEP_TOTAL_
};

#define HP_WORD_(type, id, values) ((uint32_t)(values) << 24 | (uint32_t)(type) << 16 | (id))
#define HP_HALVES_(value) (uint32_t)(uint64_t)(value), (uint32_t)((uint64_t)(value) >> 32)
#define HP_ON_(lane, wanted)                                                                       \
    (HP_MAX_LEVEL >= (wanted) && __atomic_load_n(&(lane)->level, __ATOMIC_RELAXED) >= (wanted))
#define HP_RECORD_(lane, wanted, type, id, ...)                                                    \
    do {                                                                                           \
        if (HP_ON_(lane, wanted)) {                                                                \
            const uint32_t values[] = {__VA_ARGS__};                                               \
            hp_put_values_(lane, HP_WORD_(type, id, sizeof values / sizeof *values), values);      \
        }                                                                                          \
    } while (0)

void hp_put_current_(uint32_t word);
void hp_put_(uint32_t word, hp_lane *lane);
void hp_put_values_(hp_lane *lane, uint32_t word, const uint32_t *values);
uint64_t hp_stamp_(const hp_lane *lane);

static inline void hp_mark_(hp_lane *lane, uint32_t word) {
    if (HP_MAX_LEVEL >= HP_LEVEL_KERNELS)
        hp_put_(word, lane);
}

static inline void hp_mark_current_(uint32_t word) {
    if (HP_MAX_LEVEL >= HP_LEVEL_KERNELS)
        hp_put_current_(word);
}

/* ---- Level 1. Kernels and zones nest: each end closes the latest start on its lane. */

static inline void hp_lane_kernel_start(hp_lane *lane, hp_id kernel) {
    hp_mark_(lane, HP_WORD_(HP_KERNEL_START_, kernel, 0));
}

/* Starts a kernel run that belongs to a task. `token` joins it to its hp_dispatch(); count each
 * lane's tokens up from 1. */
static inline void hp_lane_task_kernel_start(hp_lane *lane, hp_id kernel, uint64_t task,
                                             uint32_t token) {
    HP_RECORD_(lane, HP_LEVEL_KERNELS, HP_KERNEL_START_, kernel, token, HP_HALVES_(task));
}

static inline void hp_lane_kernel_end(hp_lane *lane, hp_id kernel) {
    hp_mark_(lane, HP_WORD_(HP_KERNEL_END_, kernel, 0));
}

/* Gives the running kernel the dimensions of one tensor. Call it again for the next tensor. */
static inline void hp_lane_shape(hp_lane *lane, const uint32_t *dimensions, unsigned rank) {
    if (HP_ON_(lane, HP_LEVEL_KERNELS)) {
        uint32_t kept = rank < (unsigned)HP_MAX_RANK ? rank : (unsigned)HP_MAX_RANK;
        hp_put_values_(lane, HP_WORD_(HP_SHAPE_, (hp_id)rank, kept), dimensions);
    }
}

/* Adds to one of the running kernel's counters, such as bytes or operations. */
static inline void hp_lane_work(hp_lane *lane, hp_id counter, uint64_t amount) {
    HP_RECORD_(lane, HP_LEVEL_KERNELS, HP_WORK_, counter, HP_HALVES_(amount));
}

static inline void hp_lane_zone_begin(hp_lane *lane, hp_id zone) {
    hp_mark_(lane, HP_WORD_(HP_ZONE_BEGIN_, zone, 0));
}

static inline void hp_lane_zone_end(hp_lane *lane, hp_id zone) {
    hp_mark_(lane, HP_WORD_(HP_ZONE_END_, zone, 0));
}

static inline void hp_lane_instant(hp_lane *lane, hp_id instant) {
    hp_mark_(lane, HP_WORD_(HP_INSTANT_, instant, 0));
}

/* Sets a free-standing counter, such as a queue's depth. */
static inline void hp_lane_count(hp_lane *lane, hp_id counter, int64_t value) {
    HP_RECORD_(lane, HP_LEVEL_KERNELS, HP_COUNTER_, counter, HP_HALVES_(value));
}

/* The same on the current lane. */

static inline void hp_kernel_start(hp_id kernel) {
    hp_mark_current_(HP_WORD_(HP_KERNEL_START_, kernel, 0));
}

static inline void hp_task_kernel_start(hp_id kernel, uint64_t task, uint32_t token) {
    if (HP_MAX_LEVEL >= HP_LEVEL_KERNELS)
        hp_lane_task_kernel_start(hp_current_lane(), kernel, task, token);
}

static inline void hp_kernel_end(hp_id kernel) {
    hp_mark_current_(HP_WORD_(HP_KERNEL_END_, kernel, 0));
}

static inline void hp_shape(const uint32_t *dimensions, unsigned rank) {
    if (HP_MAX_LEVEL >= HP_LEVEL_KERNELS)
        hp_lane_shape(hp_current_lane(), dimensions, rank);
}

static inline void hp_work(hp_id counter, uint64_t amount) {
    if (HP_MAX_LEVEL >= HP_LEVEL_KERNELS)
        hp_lane_work(hp_current_lane(), counter, amount);
}

static inline void hp_zone_begin(hp_id zone) {
    hp_mark_current_(HP_WORD_(HP_ZONE_BEGIN_, zone, 0));
}

static inline void hp_zone_end(hp_id zone) {
    hp_mark_current_(HP_WORD_(HP_ZONE_END_, zone, 0));
}

static inline void hp_instant(hp_id instant) {
    hp_mark_current_(HP_WORD_(HP_INSTANT_, instant, 0));
}

static inline void hp_count(hp_id counter, int64_t value) {
    if (HP_MAX_LEVEL >= HP_LEVEL_KERNELS)
        hp_lane_count(hp_current_lane(), counter, value);
}

/* ---- Level 2. `lane` is that of the calling scheduler or orchestrator. */

/* Describes a task. A task id is any value but all ones. `kernels` holds HP_TASK_KERNELS ids, with
 * HP_NO_KERNEL in unused places; `flags` mean whatever the runtime wants. */
static inline void hp_task(hp_lane *lane, uint64_t task, const int32_t *kernels, uint32_t blocks,
                           uint32_t flags) {
    HP_RECORD_(lane, HP_LEVEL_TASKS, HP_TASK_, 0, HP_HALVES_(task), blocks, flags,
               (uint32_t)kernels[0] + 1, (uint32_t)kernels[1] + 1, (uint32_t)kernels[2] + 1);
}

/* Task `later` waits for task `earlier`. */
static inline void hp_edge(hp_lane *lane, uint64_t earlier, uint64_t later) {
    HP_RECORD_(lane, HP_LEVEL_TASKS, HP_EDGE_, 0, HP_HALVES_(earlier), HP_HALVES_(later));
}

/* The scheduler hands a kernel run to `target`. */
static inline void hp_dispatch(hp_lane *lane, const hp_lane *target, uint64_t task,
                               uint32_t token) {
    HP_RECORD_(lane, HP_LEVEL_TASKS, HP_DISPATCH_, target->number, token, HP_HALVES_(task));
}

/* The scheduler sees that the run has ended. */
static inline void hp_finish(hp_lane *lane, const hp_lane *target, uint32_t token) {
    HP_RECORD_(lane, HP_LEVEL_TASKS, HP_FINISH_, target->number, token);
}

/* ---- Level 3. A phase or a submit is one record, written when it ends. */

/* Set the counts between begin and end; zero means nothing to report. */
typedef struct {
    uint32_t loop;         /* the scheduler's loop number */
    uint32_t tasks;        /* tasks handled */
    uint32_t queue_hits;   /* looks at a ready queue that found a task */
    uint32_t queue_misses; /* looks that found none */
    uint64_t began_;
} hp_phase;

/* A phase that did no work may simply never be ended. */
static inline void hp_phase_begin(hp_lane *lane, hp_phase *phase) {
    phase->loop = phase->tasks = phase->queue_hits = phase->queue_misses = 0;
    phase->began_ = HP_ON_(lane, HP_LEVEL_FULL) ? hp_stamp_(lane) : 0;
}

static inline void hp_phase_end(hp_lane *lane, const hp_phase *phase, hp_id name) {
    if (phase->began_)
        HP_RECORD_(lane, HP_LEVEL_FULL, HP_PHASE_, name, HP_HALVES_(phase->began_), phase->loop,
                   phase->tasks, phase->queue_hits, phase->queue_misses);
}

/* Zero it once and use it for all of a lane's submits, as it also holds the step totals. */
typedef struct {
    uint64_t began_;
    uint64_t stepped_;
    uint64_t step_ticks_[HP_MAX_STEPS];
    uint32_t steps_used_;
    uint32_t submits_;
} hp_envelope;

static inline void hp_submit_begin(hp_lane *lane, hp_envelope *envelope) {
    if (HP_MAX_LEVEL >= HP_LEVEL_FULL)
        envelope->began_ = HP_ON_(lane, HP_LEVEL_FULL) ? hp_stamp_(lane) : 0;
    if (HP_SUBMIT_STEPS)
        envelope->stepped_ = envelope->began_;
}

/* Adds the time since the previous step, or the begin, to the total of `step` (below
 * HP_MAX_STEPS). */
static inline void hp_submit_step(hp_lane *lane, hp_envelope *envelope, hp_id step) {
    if (HP_SUBMIT_STEPS && HP_ON_(lane, HP_LEVEL_FULL) && envelope->began_ && step < HP_MAX_STEPS) {
        uint64_t now = hp_stamp_(lane);
        envelope->step_ticks_[step] += now - envelope->stepped_;
        envelope->stepped_ = now;
        envelope->steps_used_ |= 1U << step;
    }
}

/* Sends the step totals. Every 1024th submit does so too; call it once more before hp_end(). */
static inline void hp_submit_totals(hp_lane *lane, const hp_envelope *envelope) {
    for (unsigned step = 0; HP_SUBMIT_STEPS && step < HP_MAX_STEPS; step++)
        if (envelope->steps_used_ >> step & 1)
            HP_RECORD_(lane, HP_LEVEL_FULL, HP_STEP_TOTAL_, step,
                       HP_HALVES_(envelope->step_ticks_[step]), envelope->submits_);
}

static inline void hp_submit_end(hp_lane *lane, hp_envelope *envelope, uint32_t index,
                                 uint64_t task) {
    if (HP_MAX_LEVEL < HP_LEVEL_FULL || !envelope->began_)
        return;
    HP_RECORD_(lane, HP_LEVEL_FULL, HP_SUBMIT_, 0, HP_HALVES_(envelope->began_), index,
               HP_HALVES_(task));
    if (HP_SUBMIT_STEPS && ++envelope->submits_ % 1024 == 0)
        hp_submit_totals(lane, envelope);
}

#ifdef __cplusplus
}
#endif

#endif
