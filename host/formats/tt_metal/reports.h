/* What tt-metal's post-processing makes of a loaded device log, in the same bytes. Each report
 * repeats for every chip, by rising slot. */
#ifndef HP_HOST_TT_REPORTS_H
#define HP_HOST_TT_REPORTS_H

#include "host/formats/tt_metal/log.h"

/* device_stats.txt of a six-column log: analyses core by core. */
bool hp_tt_write_core_stats(const hp_tt_log *log, hp_output *output, hp_error *error);

/* device_stats.txt of a log with zones: analyses operation by operation. */
bool hp_tt_write_operation_stats(const hp_tt_log *log, hp_output *output, hp_error *error);

/* device_rearranged_timestamps.csv: each core's firmware and kernel times. */
bool hp_tt_write_timestamps(const hp_tt_log *log, hp_output *output, hp_error *error);

#endif
