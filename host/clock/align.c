#include "host/clock/align.h"

#include <math.h>
#include <stdlib.h>

#include "host/clock/ticks.h"

#define RATE_TOLERANCE 0.05

/* One line at the declared rate, midway between the tightest request and the tightest reply. */
struct hp_alignment {
    uint64_t tick_hz;
    int64_t offset_ns, bound_ns, first_ns, last_ns;
    hp_alignment_summary summary;
};

hp_alignment *hp_align(const hp_probe *probes, size_t count, uint64_t tick_hz,
                       double wander_ppm_per_s, hp_error *error) {
    hp_alignment line = {.tick_hz = tick_hz,
                         .summary = {(double)tick_hz, INFINITY, wander_ppm_per_s, 0, 0}};
    int64_t low = INT64_MIN, high = INT64_MAX, longest = 0;
    for (const hp_probe *probe = probes; probe < probes + count; probe++) {
        if (probe->returned_ns < probe->sent_ns || probe->replied_ticks < probe->received_ticks) {
            line.summary.rejected_probes++;
            continue;
        }
        int64_t received = hp_ticks_to_ns(probe->received_ticks, tick_hz);
        line.last_ns = hp_ticks_to_ns(probe->replied_ticks, tick_hz);
        line.first_ns = low == INT64_MIN ? received : line.first_ns;
        int64_t below = probe->sent_ns - received, above = probe->returned_ns - line.last_ns;
        low = below > low ? below : low;
        high = above < high ? above : high;
        longest = above - below > longest ? above - below : longest;
    }
    hp_alignment *alignment = low == INT64_MIN ? NULL : malloc(sizeof *alignment);
    if (!alignment) {
        hp_error_set(error, HP_ERROR_INPUT, "no usable clock probe, or out of memory");
        return NULL;
    }
    line.offset_ns = low + (high - low) / 2;
    line.bound_ns = llabs(high - low) / 2 + longest + hp_ticks_to_ns(1, tick_hz) + 1;
    *alignment = line;
    return alignment;
}

void hp_alignment_free(hp_alignment *alignment) {
    free(alignment);
}

hp_placement hp_alignment_place(const hp_alignment *alignment, int64_t ticks) {
    int64_t ns = hp_ticks_to_ns(ticks, alignment->tick_hz);
    double outside = fmax((double)(alignment->first_ns - ns), (double)(ns - alignment->last_ns));
    return (hp_placement){ns + alignment->offset_ns,
                          alignment->bound_ns + (int64_t)(fmax(outside, 0) * RATE_TOLERANCE)};
}

int64_t hp_alignment_worst_ns(const hp_alignment *alignment, int64_t first_ticks,
                              int64_t last_ticks) {
    int64_t first = hp_alignment_place(alignment, first_ticks).bound_ns;
    int64_t last = hp_alignment_place(alignment, last_ticks).bound_ns;
    return first > last ? first : last;
}

hp_alignment_summary hp_alignment_summarize(const hp_alignment *alignment) {
    return alignment->summary;
}

hp_clock_step hp_alignment_step(const hp_alignment *alignment, size_t index) {
    (void)alignment, (void)index;
    return (hp_clock_step){0};
}
