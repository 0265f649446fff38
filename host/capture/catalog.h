/* The first pass over a capture. Names and probes may come after the events that they explain, so
 * all of them are gathered, and every clock aligned, before the first event is turned into an
 * item. */
#ifndef HP_HOST_CAPTURE_CATALOG_H
#define HP_HOST_CAPTURE_CATALOG_H

#include "host/capture/capture.pb.h"
#include "host/capture/records.h"
#include "host/trace/trace.h"
#include "host/wire/stream.h"

typedef HP_VEC(hp_probe) hp_probes;

/* Where one boot's lanes and clocks went in the trace. Both are indexed by the device's numbers. */
typedef struct {
    HP_VEC(uint32_t) lanes;       /* HP_NONE for a lane whose clock is unknown */
    HP_VEC(uint32_t) lane_clocks; /* by lane */
    HP_VEC(hp_probes) probes;     /* by clock; freed once aligned */
} hp_boot_places;

typedef struct {
    bool declared;
    hp_stored_Source source;
    hp_stored_Health health;
    hp_stream stream;
    uint32_t device;
    HP_VEC(hp_boot_places) places; /* by boot */
} hp_catalog_source;

typedef struct {
    HP_VEC(hp_catalog_source) sources;
    hp_capture_damage damage;
    bool closed;
    bool stopped;
} hp_catalog;

/* Reads the trace's input into a zeroed catalog. */
bool hp_catalog_read(hp_catalog *catalog, hp_trace *trace, hp_error *error);

/* Gives the trace its devices, lanes, aligned clocks, losses and warnings. */
bool hp_catalog_publish(hp_catalog *catalog, hp_trace *trace, hp_error *error);

void hp_catalog_free(hp_catalog *catalog);

#endif
