/* Bars, instants and counter values as Perfetto's events. Each track is a sequence of packets with
 * its own interned names, and its times are differences. Failures are the output's.
 *
 * A track's events must come in order of time, and its bars must nest. An event stays open for
 * arguments and arrows until the next is added. */
#ifndef HP_HOST_PERFETTO_SLICES_H
#define HP_HOST_PERFETTO_SLICES_H

#include "host/formats/perfetto/packets.h"
#include "host/trace/trace.h"

typedef enum {
    HP_SUFFIX_NONE,
    HP_SUFFIX_DISPATCHED,
    HP_SUFFIX_CUT,
    HP_SUFFIX_ATTRIBUTE,
} hp_name_suffix;

typedef struct {
    hp_text text;
    hp_name_suffix suffix;
} hp_slice_name;

/* Starts zeroed but for `trace` and the packets' output. */
typedef struct {
    const hp_trace *trace;
    hp_packets packets;
    HP_VEC(struct hp_slice_track) tracks;
    uint32_t track; /* of the open event */
    uint64_t elapsed_ns;
    bool is_bar;
} hp_slices;

/* Describes the next track; they count from 0. False when memory runs out. */
bool hp_slices_add_track(hp_slices *slices, const hp_pf_Track *track);

/* Describes a track that has no events of its own: a process or a counter. */
void hp_slices_describe(hp_slices *slices, const hp_pf_Track *track);

/* Times are not negative. With HP_NO_TIME for its end, a slice is an instant. */
void hp_slices_add(hp_slices *slices, uint32_t track, int64_t start_ns, int64_t end_ns,
                   hp_text category, hp_slice_name name);
void hp_slices_add_value(hp_slices *slices, uint32_t track, int64_t time_ns, uint64_t counter_uuid,
                         int64_t value);

/* `tag` is one of an Argument's values. For text_iid, `value` is a text of the trace. */
void hp_slices_add_argument(hp_slices *slices, hp_slice_name key, uint32_t tag, uint64_t value);

/* The tail's slice must begin before the head's ends. */
void hp_slices_add_arrow(hp_slices *slices, uint64_t id, bool is_head);

/* Ends every bar, writes what is left and frees the memory. */
void hp_slices_close(hp_slices *slices);

#endif
