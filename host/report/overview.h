/* What `hilprof info` shows: a trace's source, counts, losses, devices, lanes and clocks. */
#ifndef HP_HOST_OVERVIEW_H
#define HP_HOST_OVERVIEW_H

#include "host/base/output.h"
#include "host/trace/trace.h"

/* Call it after a scan. Failures are the output's. */
void hp_overview_write(const hp_trace *trace, bool as_json, hp_output *output);

#endif
