/* Any trace, fitted to what a capture can hold: one device, one clock, numbered cores, threads and
 * kernels, and a task and a token for every run. Both writers work from it. */
#ifndef HP_HOST_A2A3_PLAN_H
#define HP_HOST_A2A3_PLAN_H

#include "host/base/json_out.h"
#include "host/formats/a2a3/layout.h"

/* What a format had no place for. */
typedef enum {
    HP_A2A3_LEFT_OTHER_DEVICES,
    HP_A2A3_LEFT_UNTIMED,
    HP_A2A3_LEFT_ZONES,
    HP_A2A3_LEFT_POINTS,
    HP_A2A3_LEFT_PHASES,
    HP_A2A3_LEFT_ENVELOPES,
    HP_A2A3_LEFT_DISPATCHES,
    HP_A2A3_LEFT_TASKS,
    HP_A2A3_LEFT_EDGES,
    HP_A2A3_LEFT_TOKENS,
    HP_A2A3_LEFT_SHAPES,
    HP_A2A3_LEFT_ATTRIBUTES,
    HP_A2A3_LEFT_KINDS,
} hp_a2a3_left;

/* One of the trace's lanes, which may be a core, a thread, both or neither. */
typedef struct {
    uint32_t place; /* among the device's lanes; HP_NONE on another device */
    uint32_t core;
    uint32_t thread;
    bool submits;
} hp_a2a3_lane;

typedef struct {
    bool is_vector;
    unsigned slot;
    uint32_t thread; /* its scheduler, or HP_NONE */
} hp_a2a3_planned_core;

/* A span in a sorted list. */
typedef struct {
    uint64_t group; /* its core or its thread */
    int64_t order;
    hp_span *span;
} hp_a2a3_entry;

typedef HP_VEC(hp_a2a3_entry) hp_a2a3_list;

typedef struct {
    uint32_t func;
    hp_text name;
} hp_a2a3_name;

typedef struct {
    /* Set by the writer. */
    hp_trace *trace;
    const char *format;
    const char *path;
    bool is_legacy; /* generation B, not G */
    int level;      /* the highest that the format holds; lowered to the trace's */

    hp_a2a3_words words;
    hp_store store; /* only what is written, on HP_A2A3_DEVICE_CLOCK or HP_A2A3_HOST_CLOCK */
    uint32_t device;
    hp_a2a3_list lists[HP_SPAN_PHASE + 1]; /* by hp_span_kind */

    uint32_t source_clock; /* the trace's clock that the ticks are of; HP_NONE if they are ns */
    uint64_t tick_hz;
    hp_a2a3_range range;
    int64_t added_ticks; /* makes every stamp positive, since 0 means none */
    bool has_host_clock;

    HP_VEC(hp_a2a3_lane) lanes;
    HP_VEC(hp_a2a3_planned_core) cores;
    uint32_t thread_count;
    bool has_usual_lanes; /* all are named as the reader would name them */

    HP_VEC(hp_a2a3_name) names; /* by rising func, without those that are only "func_N" */

    uint64_t left_out[HP_A2A3_LEFT_KINDS];
    uint64_t laid_end_to_end;
    uint64_t numbered_runs;
} hp_a2a3_plan;

/* Free the plan even after a failure. */
bool hp_a2a3_plan_make(hp_a2a3_plan *plan, hp_error *error);
void hp_a2a3_plan_free(hp_a2a3_plan *plan);

/* Tells, as warnings of the trace, what was left out or made up. */
bool hp_a2a3_plan_warn(const hp_a2a3_plan *plan, hp_error *error);

/* By group, then order, then the order of the trace. */
void hp_a2a3_sort(hp_a2a3_list *list);

/* Steps of making a plan. */
void hp_a2a3_plan_clock(hp_a2a3_plan *plan);                    /* plan_clock.c */
bool hp_a2a3_plan_lanes(hp_a2a3_plan *plan, hp_error *error);   /* plan_lanes.c */
bool hp_a2a3_plan_numbers(hp_a2a3_plan *plan, hp_error *error); /* plan_numbers.c */

/* write_shared.c: what generations B and G write alike. */

/* A stamp as a capture of the plan's generation has it. */
void hp_a2a3_write_time(const hp_a2a3_plan *plan, hp_json_out *json, const char *key,
                        int64_t ticks);

/* A stamp in nanoseconds from the earliest, and such a number with three decimals. */
int64_t hp_a2a3_relative_ns(const hp_a2a3_plan *plan, int64_t ticks);
void hp_a2a3_write_microseconds(hp_json_out *json, const char *key, int64_t ns);

/* HP_NONE is -1. */
void hp_a2a3_write_number(hp_json_out *json, const char *key, uint32_t number);

void hp_a2a3_write_owners(const hp_a2a3_plan *plan, hp_json_out *json);
void hp_a2a3_write_phases(const hp_a2a3_plan *plan, hp_json_out *json);
void hp_a2a3_write_envelopes(const hp_a2a3_plan *plan, hp_json_out *json);
void hp_a2a3_write_names(const hp_a2a3_plan *plan, hp_json_out *json);

/* Opens the object "hilprof", with the origin, the losses and the lanes. */
void hp_a2a3_open_notes(const hp_a2a3_plan *plan, hp_json_out *json);

#endif
