#include "host/formats/perfetto/slices.h"

#include <errno.h>

typedef struct {
    int64_t end_ns;
    size_t first_head;
} open_bar;

typedef struct hp_slice_track {
    int64_t now_ns;
    hp_map iids;
    HP_VEC(open_bar) bars;
    HP_VEC(uint64_t) heads; /* of the arrows that end on the open bars */
} slice_track;

/* Sequence 1 has the descriptions of tracks. */
static uint32_t sequence_of(uint32_t track) {
    return track + 2;
}

static void need(hp_slices *self, bool had_memory) {
    if (!had_memory)
        hp_output_spoil(self->packets.output, ENOMEM);
}

void hp_slices_describe(hp_slices *slices, const hp_pf_Track *track) {
    hp_pf_Packet packet = {.has_sequence = true, .sequence = 1, .has_track = true, .track = *track};
    hp_packets_write(&slices->packets, &packet);
}

bool hp_slices_add_track(hp_slices *slices, const hp_pf_Track *track) {
    hp_slices_describe(slices, track);
    hp_pf_Packet start = {
        .has_sequence = true,
        .sequence = sequence_of((uint32_t)slices->tracks.count),
        .has_sequence_flags = true,
        .sequence_flags = hp_pf_Packet_Flag_FLAG_STATE_CLEARED,
        .has_defaults = true,
        .defaults = {.event = {track->uuid}, .clock_id = hp_pf_Clock_Id_ID_SEQUENCE},
        .has_clock_snapshot = true,
        .clock_snapshot.clocks = {{.id = hp_pf_Clock_Id_ID_TRACE},
                                  {.id = hp_pf_Clock_Id_ID_SEQUENCE,
                                   .has_is_incremental = true,
                                   .is_incremental = true}},
    };
    hp_packets_write(&slices->packets, &start);
    return hp_vec_push(&slices->tracks, (slice_track){0});
}

static void write_interned(hp_slices *self, uint32_t tag, hp_slice_name name, uint32_t iid) {
    static const char *const suffixes[] = {"", " (dispatched)", " (cut)", " (attribute)"};
    const char *parts[] = {hp_trace_text(self->trace, name.text), suffixes[name.suffix], NULL};
    hp_pf_Interned entry = {iid, hp_packets_text(parts)};
    hp_pf_Packet packet = {
        .has_sequence = true,
        .sequence = sequence_of(self->track),
        .has_interned = true,
        .interned = {tag == hp_pf_InternedData_category_tag, entry,
                     tag == hp_pf_InternedData_event_name_tag, entry,
                     tag == hp_pf_InternedData_argument_name_tag, entry,
                     tag == hp_pf_InternedData_argument_text_tag, entry},
    };
    hp_packets_write(&self->packets, &packet);
}

/* `tag` is the field of InternedData that the name belongs in. */
static uint32_t intern(hp_slices *self, uint32_t tag, hp_slice_name name) {
    hp_map *iids = &self->tracks.items[self->track].iids;
    uint64_t key = hp_map_pair(tag << 8 | name.suffix, name.text);
    uint32_t iid = hp_map_get(iids, key);
    if (iid == HP_NONE) {
        iid = (uint32_t)iids->count + 1;
        need(self, hp_map_put(iids, key, iid));
        write_interned(self, tag, name, iid);
    }
    return iid;
}

static void open_event(hp_slices *self, uint32_t index, int64_t time_ns, hp_pf_Event_Type type) {
    slice_track *track = &self->tracks.items[index];
    hp_packets_write_event(&self->packets, sequence_of(self->track), self->elapsed_ns);
    self->track = index;
    self->elapsed_ns = (uint64_t)(time_ns - track->now_ns);
    self->is_bar = type == hp_pf_Event_Type_TYPE_BEGIN;
    track->now_ns = time_ns;
    hp_packets_add_number(&self->packets, hp_pf_Event_type_tag, type);
}

static void end_bars(hp_slices *self, uint32_t index, int64_t until_ns) {
    slice_track *track = &self->tracks.items[index];
    while (track->bars.count > 0 && track->bars.items[track->bars.count - 1].end_ns <= until_ns) {
        open_bar bar = track->bars.items[--track->bars.count];
        open_event(self, index, bar.end_ns, hp_pf_Event_Type_TYPE_END);
        for (size_t i = bar.first_head; i < track->heads.count; i++)
            hp_packets_add_flow(&self->packets, hp_pf_Event_terminating_flow_ids_tag,
                                track->heads.items[i]);
        track->heads.count = bar.first_head;
    }
}

void hp_slices_add(hp_slices *slices, uint32_t track, int64_t start_ns, int64_t end_ns,
                   hp_text category, hp_slice_name name) {
    slice_track *own = &slices->tracks.items[track];
    end_bars(slices, track, start_ns);
    bool is_bar =
        end_ns != HP_NO_TIME && hp_vec_push(&own->bars, (open_bar){end_ns, own->heads.count});
    need(slices, is_bar || end_ns == HP_NO_TIME);
    open_event(slices, track, start_ns,
               is_bar ? hp_pf_Event_Type_TYPE_BEGIN : hp_pf_Event_Type_TYPE_INSTANT);
    hp_packets_add_number(
        &slices->packets, hp_pf_Event_category_iids_tag,
        intern(slices, hp_pf_InternedData_category_tag, (hp_slice_name){.text = category}));
    hp_packets_add_number(&slices->packets, hp_pf_Event_name_iid_tag,
                          intern(slices, hp_pf_InternedData_event_name_tag, name));
}

void hp_slices_add_value(hp_slices *slices, uint32_t track, int64_t time_ns, uint64_t counter_uuid,
                         int64_t value) {
    end_bars(slices, track, time_ns);
    open_event(slices, track, time_ns, hp_pf_Event_Type_TYPE_COUNTER);
    hp_packets_add_number(&slices->packets, hp_pf_Event_track_uuid_tag, counter_uuid);
    hp_packets_add_number(&slices->packets, hp_pf_Event_counter_value_tag, (uint64_t)value);
}

void hp_slices_add_argument(hp_slices *slices, hp_slice_name key, uint32_t tag, uint64_t value) {
    if (tag == hp_pf_Argument_text_iid_tag)
        value = intern(slices, hp_pf_InternedData_argument_text_tag,
                       (hp_slice_name){.text = (hp_text)value});
    hp_packets_add_argument(&slices->packets,
                            intern(slices, hp_pf_InternedData_argument_name_tag, key), tag, value);
}

/* Perfetto points an arrow from the earlier event to the later. A head's bar may have begun before
 * the tail's, as a long phase does before a submit, so a head goes on its bar's end. */
void hp_slices_add_arrow(hp_slices *slices, uint64_t id, bool is_head) {
    if (is_head && slices->is_bar)
        need(slices, hp_vec_push(&slices->tracks.items[slices->track].heads, id));
    else
        hp_packets_add_flow(
            &slices->packets,
            is_head ? hp_pf_Event_terminating_flow_ids_tag : hp_pf_Event_flow_ids_tag, id);
}

void hp_slices_close(hp_slices *slices) {
    for (uint32_t i = 0; i < slices->tracks.count; i++) {
        slice_track *track = &slices->tracks.items[i];
        end_bars(slices, i, INT64_MAX);
        hp_map_free(&track->iids);
        hp_vec_free(&track->bars);
        hp_vec_free(&track->heads);
    }
    hp_packets_write_event(&slices->packets, sequence_of(slices->track), slices->elapsed_ns);
    hp_packets_close(&slices->packets);
    hp_vec_free(&slices->tracks);
}
