/* A device log's markers in order of time. A log's rows come in no such order, so they are sorted,
 * in a temporary file if there are many. */
#ifndef HP_HOST_TT_LOG_H
#define HP_HOST_TT_LOG_H

#include "host/formats/tt_metal/row.h"
#include "host/trace/trace.h"

typedef enum {
    HP_TT_BRISC,
    HP_TT_NCRISC,
    HP_TT_TRISC_0,
    HP_TT_TRISC_1,
    HP_TT_TRISC_2,
    HP_TT_ERISC,
    HP_TT_OTHER_PROCESSOR,
} hp_tt_processor;

/* What a marker starts or ends. */
typedef enum {
    HP_TT_USER,
    HP_TT_FIRMWARE,     /* ids 1 and 4, or a zone such as BRISC-FW */
    HP_TT_KERNEL,       /* ids 2 and 3, or a zone such as BRISC-KERNEL */
    HP_TT_OTHER_KERNEL, /* any other zone whose name ends in -KERNEL */
    HP_TT_WAIT_FRONT,
    HP_TT_RESERVE_BACK,
} hp_tt_role;

typedef struct {
    uint32_t slot;
    uint32_t device;
    uint32_t clock;
} hp_tt_chip;

typedef struct {
    uint32_t chip;
    uint32_t x;
    uint32_t y;
} hp_tt_core;

/* One processor. It has the index of its lane in the trace. */
typedef struct {
    uint32_t core;
    hp_tt_processor processor;
    hp_text kernel_name;
    hp_text firmware_name;
    int64_t time_above; /* of its row before, while loading */
} hp_tt_lane;

typedef struct {
    int64_t time;
    uint64_t line;
    uint32_t lane;
    struct hp_tt_detail {
        int64_t data;
        hp_tt_operation operation;
        hp_text name;
        uint32_t id;
        uint8_t type; /* hp_tt_type */
        uint8_t role; /* hp_tt_role */
    } is;
} hp_tt_marker;

/* A zeroed log is not loaded yet. Lists are in order of first appearance. */
typedef struct {
    hp_trace *trace;
    hp_tt_title title;
    bool has_zones;      /* it is not in the six-column layout */
    bool has_operations; /* a firmware or kernel marker has a run id other than 0 */
    int64_t first_time;
    HP_VEC(hp_tt_chip) chips;
    HP_VEC(hp_tt_core) cores;
    HP_VEC(hp_tt_lane) lanes;
    struct hp_sorter *markers; /* NULL until it is loaded */
} hp_tt_log;

/* Reads the trace's input, and adds devices, lanes, clocks and warnings to the trace. With `copy`,
 * also writes the rows there in their order, as tt-metal would have. */
bool hp_tt_log_load(hp_tt_log *log, hp_trace *trace, hp_output *copy, hp_error *error);

void hp_tt_log_free(hp_tt_log *log);

typedef bool hp_tt_visit(void *context, const hp_tt_marker *marker, hp_error *error);

/* Visits the markers by time, then lane, then line. */
bool hp_tt_log_scan(const hp_tt_log *log, hp_tt_visit *visit, void *context, hp_error *error);

/* The chip with the lowest slot above that of chip `after`; HP_NONE starts and ends the round. */
uint32_t hp_tt_log_next_chip(const hp_tt_log *log, uint32_t after);

/* The log of a trace that the device log's reader opened. It is loaded by the first scan. */
static inline hp_tt_log *hp_tt_log_of(hp_trace *trace) {
    return trace->reader_state;
}

hp_tt_role hp_tt_role_of(const char *zone);

#endif
