#include <hilprof/host.h>
#include <string.h>

#include "tests/bench/host/tracer.h"

void tracer_mark(const char *way, int zones) {
    hp_host_section(strcmp(way, "section") == 0 ? "inference" : NULL);
    if (strcmp(way, "named") == 0) {
        for (int i = 0; i < zones; i++) {
            hp_host_begin("launch kernel");
            hp_host_end("launch kernel");
        }
        return;
    }
    for (int i = 0; i < zones; i++) {
        HP_ZONE_BEGIN("launch kernel");
        HP_ZONE_END("launch kernel");
    }
}
