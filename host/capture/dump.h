/* Finds the flight recorder's rings in a copy of a device's memory (docs/flight-recorder.md), and
 * gives their events as the records that a recording of them would hold. */
#ifndef HP_HOST_CAPTURE_DUMP_H
#define HP_HOST_CAPTURE_DUMP_H

#include "host/capture/records.h"

/* Reads on until it finds the start of a ring, or the end. */
bool hp_dump_has_ring(hp_input *input, bool *found, hp_error *error);

hp_record_walker hp_dump_walk;

#endif
