/* The demo's ids, other than its kernels'. main.c gives them their names. */
#ifndef DEMO_NAMES_H
#define DEMO_NAMES_H

enum {
    ZONE_INFERENCE,
    ZONE_BUILD_GRAPH,
    ZONE_RUN_GRAPH,
    ZONE_TIMER
};

enum {
    INSTANT_RESULT
};

enum {
    COUNTER_OPERATIONS,
    COUNTER_BYTES_READ,
    COUNTER_BYTES_WRITTEN,
    COUNTER_TASKS_LEFT,
    COUNTER_CLASS,
    COUNTER_SCORE,
    COUNTER_DISPATCHED,
};

enum {
    PHASE_DISPATCH,
    PHASE_COMPLETE
};

#endif
