/* Time per kernel: totals, exact percentiles, and the delays around each run. */
#ifndef HP_HOST_STATS_H
#define HP_HOST_STATS_H

#include "host/trace/trace.h"

typedef enum {
    HP_STATS_BY_KERNEL, /* a row for each name */
    HP_STATS_BY_SHAPE,  /* for each name and shape */
    HP_STATS_BY_LANE,   /* for each lane, named after it */
} hp_stats_grouping;

const char *hp_stats_grouping_name(hp_stats_grouping by);

typedef struct {
    hp_stats_grouping by;
    bool kinds[HP_SPAN_PHASE + 1]; /* which hp_span_kind to take; kinds never share a row */
} hp_stats_options;

/* A figure that no span of the row gives is HP_NO_TIME. Sums and means are rounded once, at the
 * end. Of n durations, the p-th percentile is the ceil(p n / 100)-th shortest. */
typedef struct {
    hp_span_kind kind;
    hp_text name;
    hp_text shape;  /* empty unless grouped by shape */
    uint32_t lane;  /* HP_NONE unless grouped by lane */
    uint64_t count; /* whole spans */
    uint64_t cut;   /* cut spans, which are in no other figure */
    int64_t total_ns;
    int64_t mean_ns;
    int64_t min_ns;
    int64_t p50_ns;
    int64_t p90_ns;
    int64_t p99_ns;
    int64_t max_ns;
    double share; /* of the total of its kind, from 0 to 1; NAN if there is none */

    /* Means over the spans that have both times on one clock, or on two aligned ones. */
    int64_t latency_ns; /* finish - dispatch */
    int64_t head_ns;    /* start - dispatch */
    int64_t tail_ns;    /* finish - end */

    HP_VEC(int64_t) durations_ns; /* of the spans that have one, in the trace's order */
} hp_stats_row;

typedef struct {
    hp_stats_options options;
    HP_VEC(hp_stats_row) rows;           /* by falling total, then name, shape, kind and lane */
    int64_t total_ns[HP_SPAN_PHASE + 1]; /* by kind */
} hp_stats;

/* Scans the trace once, keeping one number for each span. Free *stats even after a failure. */
bool hp_stats_gather(hp_trace *trace, const hp_stats_options *options, hp_stats *stats,
                     hp_error *error);
void hp_stats_free(hp_stats *stats);

#endif
