/* Records tests/programs/zones.c, in either of the two ways that a host program is recorded. */
#ifndef TEST_ZONES_H
#define TEST_ZONES_H

#include "tests/support/loaded.h"
#include "tests/support/process.h"

#define ZONES_PROGRAM (TEST_BUILD_DIR "/tests/programs/zones")

typedef enum {
    ZONES_ALONE, /* with HILPROF_CAPTURE */
    ZONES_UNDER_RECORD,
    ZONES_WAYS,
} test_zones_way;

/* Runs one act into run.hpc and checks that the run ended properly and lost nothing. `result` may
 * be NULL. */
const test_loaded *test_record_zones(test_zones_way way, const char *act, test_result *result);

/* The zone's section, or "". */
const char *test_section(const test_loaded *loaded, const hp_span *zone);

#endif
