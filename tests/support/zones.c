#include "tests/support/zones.h"

#include <string.h>

#include "tests/support/check.h"

const test_loaded *test_record_zones(test_zones_way way, const char *act, test_result *result) {
    test_result ran = way == ZONES_ALONE
                          ? RUN(0, "env", "HILPROF_CAPTURE=run.hpc", ZONES_PROGRAM, act)
                          : HILPROF(0, "record", "-o", "run.hpc", "--", ZONES_PROGRAM, act);
    if (result)
        *result = ran;
    const test_loaded *run = test_load("run.hpc");
    CHECK_TEXT(run->warnings, "");
    CHECK(run->trace->complete);
    CHECK_INT(run->trace->lost_events, 0);
    return run;
}

const char *test_section(const test_loaded *loaded, const hp_span *zone) {
    for (uint32_t i = 0; i < zone->attribute_count; i++)
        if (strcmp(TEXT_OF(loaded, zone->attributes[i].key), "section") == 0)
            return TEXT_OF(loaded, zone->attributes[i].text);
    return "";
}
