#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE
#include "tests/bench/host/lttng_events.h"

#include "tests/bench/host/tracer.h"

void tracer_mark(const char *way, int zones) {
    (void)way;
    for (int i = 0; i < zones; i++) {
        lttng_ust_tracepoint(bench, begin);
        lttng_ust_tracepoint(bench, end);
    }
}
