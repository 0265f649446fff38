/* Opens any input that hilprof can read, found by content. */
#ifndef HP_HOST_READERS_H
#define HP_HOST_READERS_H

#include "host/trace/trace.h"

/* NULL, with an error that lists the known formats, if no reader recognizes the file. */
hp_trace *hp_trace_open(const char *path, hp_error *error);

/* The same for an input that is at its start. It takes the input over, even on failure. */
hp_trace *hp_trace_open_input(hp_input *input, hp_error *error);

/* Fails if writing `path` would overwrite what hp_trace_open() reads at `input_path`. */
bool hp_trace_spares(const char *path, const char *input_path, hp_error *error);

extern const hp_reader hp_capture_reader;
extern const hp_reader hp_dump_reader;
extern const hp_reader hp_chrome_reader;
extern const hp_reader hp_ncu_reader;
extern const hp_reader hp_nsys_trace_reader;
extern const hp_reader hp_rocprof_reader;
extern const hp_reader hp_accel_sim_stats_reader;
extern const hp_reader hp_ascend_kernels_reader;
extern const hp_reader hp_tt_device_reader;
extern const hp_reader hp_tt_host_reader;
extern const hp_reader hp_tt_ops_reader;
extern const hp_reader hp_span_table_reader;
extern const hp_reader hp_plain_table_reader;

#endif
