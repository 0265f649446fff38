/* A virtual device: the real firmware library on an engine's clock, with a cable to the host.
 *
 * A model adds lanes and calls markers on them from its program and its timers. Markers and the
 * pump take no virtual time and never drop an event. The program has a thread of its own, and
 * goes only as far as the host's reads ask, so memory does not grow with the run. */
#ifndef HP_SIM_DEVICE_H
#define HP_SIM_DEVICE_H

#include "hilprof/device.h"
#include "host/base/error.h"
#include "sim/cable.h"
#include "sim/engine.h"

typedef struct {
    hp_cable_faults faults; /* of both directions */
    double drift_ppm;       /* how much faster than declared the device's counter runs */
    uint64_t seed;
} hp_virtual_link;

typedef struct {
    const char *name;
    const hp_name *names; /* borrowed, as is the engine */
    size_t name_count;
    hp_engine *engine; /* its time 0 is the host's */
    uint64_t tick_hz;
    hp_virtual_link link;

    /* Runs once a host has attached, and must return soon after the engine is stopped. False means
     * that the device died: it sends what it has, and leaves without ending its run. */
    bool (*program)(void *context);
    void *context;
} hp_virtual_config;

typedef struct hp_virtual hp_virtual;

hp_virtual *hp_virtual_create(const hp_virtual_config *config, hp_error *error);

/* Stops the program, if it still runs. */
void hp_virtual_free(hp_virtual *device);

/* The texts are copied. `owner` may be NULL, or a lane that is added later. */
bool hp_virtual_add_lane(hp_virtual *device, hp_lane *lane, const char *name, const char *kind,
                         const hp_lane *owner, hp_error *error);

/* ---- The host's end */

int64_t hp_virtual_now_ns(const hp_virtual *device);

/* Lets up to timeout_ns pass. *size is 0 if nothing came. */
bool hp_virtual_read(hp_virtual *device, uint8_t *bytes, size_t capacity, size_t *size,
                     int64_t timeout_ns, hp_error *error);

void hp_virtual_write(hp_virtual *device, const uint8_t *frame, size_t size);

/* Waits until the program stands still. Its state may then be read, until the next read. */
void hp_virtual_pause(hp_virtual *device);

/* Whether the device has left and all its bytes were read. */
bool hp_virtual_is_gone(const hp_virtual *device);

#endif
