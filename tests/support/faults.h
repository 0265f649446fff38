/* A bad cable for the rig: flipped, dropped and repeated bytes, and a console's text. */
#ifndef TEST_FAULTS_H
#define TEST_FAULTS_H

#include "tests/support/rig.h"

typedef struct {
    uint64_t damaged_frames;
    uint64_t events_in_them; /* counted from the undamaged bytes */
    uint64_t text_bytes;
} fault_tally;

/* Makes rig_options.damage = rig_faults spoil about one frame in `every`; 0 for none. The tally
 * starts again. The transport must take whole frames. */
const fault_tally *rig_faults_begin(uint64_t seed, uint64_t every);
void rig_faults(test_rig *rig, const uint8_t *bytes, size_t size);

#endif
