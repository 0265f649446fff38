/* The figures of one analysis in device_stats.txt, and their text. Durations come in groups, such
 * as a core's, because tt-metal's median is the median of the groups' medians. */
#ifndef HP_HOST_TT_SUMMARY_H
#define HP_HOST_TT_SUMMARY_H

#include "host/base/output.h"
#include "host/base/vec.h"

__extension__ typedef unsigned __int128 hp_tt_wide;

/* In cycles, each below 2^63. */
typedef HP_VEC(uint64_t) hp_tt_durations;

/* A zeroed summary is empty. */
typedef struct {
    uint64_t count;
    uint64_t min;
    uint64_t max;
    hp_tt_wide sum;
    hp_tt_durations doubled_medians; /* of the groups; doubling keeps them whole */
} hp_tt_summary;

/* Sorts the durations, of which there may be none. False when memory runs out. */
bool hp_tt_summary_add(hp_tt_summary *summary, uint64_t *durations, size_t count);

/* Writes nothing if it is empty. `has_zones` picks the newer wording, with a sum and a range. */
void hp_tt_summary_write(hp_tt_summary *summary, const char *name, bool has_zones,
                         hp_output *output);

/* Writes a group that was added as a cell of the grid of cores, right-aligned in `width`. */
void hp_tt_summary_write_cell(const hp_tt_durations *group, int width, hp_output *output);

void hp_tt_summary_free(hp_tt_summary *summary);

#endif
