/* What `hilprof stats` shows. docs/results.md describes the columns. */
#ifndef HP_HOST_STATS_TABLE_H
#define HP_HOST_STATS_TABLE_H

#include "host/analysis/stats.h"
#include "host/base/output.h"

typedef enum {
    HP_STATS_TEXT,
    HP_STATS_CSV,
    HP_STATS_JSON,
} hp_stats_style;

/* Failures are the output's. */
void hp_stats_write(const hp_trace *trace, const hp_stats *stats, hp_stats_style style,
                    hp_output *output);

#endif
