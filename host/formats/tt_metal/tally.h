/* Counts the markers that share a fault, for one warning in the words of a table's. */
#ifndef HP_HOST_TT_TALLY_H
#define HP_HOST_TT_TALLY_H

#include <inttypes.h>

#include "host/trace/trace.h"

typedef struct {
    uint64_t count;
    uint64_t first_line;
} hp_tt_tally;

static inline void hp_tt_tally_add(hp_tt_tally *tally, uint64_t line) {
    if (tally->count++ == 0 || line < tally->first_line)
        tally->first_line = line;
}

/* Says nothing if nothing was counted. */
static inline bool hp_tt_tally_warn(const hp_tt_tally *tally, hp_trace *trace, const char *what,
                                    hp_error *error) {
    return tally->count == 0 ||
           hp_trace_warn(trace, error, "%s:%" PRIu64 ": %s (%" PRIu64 " %s in all)",
                         hp_trace_path(trace), tally->first_line, what, tally->count,
                         tally->count == 1 ? "row" : "rows");
}

#endif
