/* Any trace as tt-metal's two logs. */
#ifndef HP_HOST_TT_CONVERT_H
#define HP_HOST_TT_CONVERT_H

#include "host/base/output.h"
#include "host/trace/trace.h"

/* Zones that have a section or ran on the host go to the host log. All else goes to the device log,
 * where each device is a chip and each lane the BRISC of a core. */
bool hp_tt_convert(hp_trace *trace, hp_output *device_log, hp_output *host_log, hp_error *error);

void hp_tt_write_host_header(hp_output *host_log, bool has_sections);

#endif
