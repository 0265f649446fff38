/* Decodes the events of one batch (docs/wire.md). It is inline, as it runs for every event. */
#ifndef HP_HOST_EVENTS_H
#define HP_HOST_EVENTS_H

#include <stdbool.h>
#include <string.h>

#include "host/wire/wire.pb.h"

enum {
    HP_EVENT_VALUES = 8
};

typedef struct {
    uint32_t type; /* hp_wire_Event, or a later one */
    uint32_t id;
    int64_t ticks;
    uint32_t values[HP_EVENT_VALUES]; /* further ones are skipped */
    bool began_in_doubt;              /* for the caller to set; decoding leaves it alone */
} hp_event;

typedef struct {
    const uint8_t *at;
    const uint8_t *end;
    int64_t ticks;
    uint32_t started; /* the kernel of the latest start */
    bool malformed;
} hp_events;

static inline uint32_t hp_events_varint(hp_events *events) {
    uint32_t value = 0;
    for (unsigned shift = 0; shift < 35 && events->at != events->end; shift += 7) {
        uint8_t byte = *events->at++;
        value |= (uint32_t)(byte & 0x7F) << shift;
        if (byte < 0x80)
            return value;
    }
    events->malformed = true;
    return 0;
}

static inline void hp_events_general(hp_events *events, uint32_t head, hp_event *event) {
    event->type = head >> 1 & 0x1F;
    event->id = head >> 6 ? hp_events_varint(events) : 0;
    for (uint32_t i = 1; i < head >> 6 && !events->malformed; i++) {
        uint32_t value = hp_events_varint(events);
        if (i <= HP_EVENT_VALUES)
            event->values[i - 1] = value;
    }
}

/* False at the end of the batch, or with `malformed` set. */
static inline bool hp_events_next(hp_events *events, hp_event *event) {
    if (events->at == events->end)
        return false;
    uint32_t time = hp_events_varint(events);
    event->ticks = events->ticks += time >> 1;
    memset(event->values, 0, sizeof event->values);
    if (time & 1) {
        event->type = hp_wire_Event_EVENT_KERNEL_END;
        event->id = events->started;
        return !events->malformed;
    }
    uint32_t head = hp_events_varint(events);
    event->type = hp_wire_Event_EVENT_KERNEL_START;
    event->id = head >> 1;
    if (head & 1)
        hp_events_general(events, head, event);
    if (event->type == hp_wire_Event_EVENT_KERNEL_START)
        events->started = event->id;
    return !events->malformed;
}

/* The 64-bit value whose low half is values[index]. */
static inline uint64_t hp_event_wide(const hp_event *event, unsigned index) {
    return event->values[index] | (uint64_t)event->values[index + 1] << 32;
}

static inline bool hp_event_has_length(const hp_event *event) {
    return event->type == hp_wire_Event_EVENT_PHASE || event->type == hp_wire_Event_EVENT_SUBMIT;
}

/* When a phase or a submit began; for other events, their time. */
static inline int64_t hp_event_began(const hp_event *event) {
    if (!hp_event_has_length(event))
        return event->ticks;
    uint64_t length = hp_event_wide(event, 0);
    return length < (uint64_t)event->ticks ? event->ticks - (int64_t)length : 0;
}

#endif
