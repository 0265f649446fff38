/* The reading end of a ring: turns records into delta-coded batches (docs/wire.md). */
#include "frame.h"
#include "internal.h"

#define SAME(name) ((int)HP_##name##_ == (int)hp_fw_Event_EVENT_##name)
_Static_assert(SAME(KERNEL_START) && SAME(KERNEL_END) && SAME(ZONE_END) && SAME(SHAPE) &&
                   SAME(WORK) && SAME(PHASE) && SAME(SUBMIT) && SAME(ZONE_BEGIN) && SAME(INSTANT) &&
                   SAME(COUNTER) && SAME(TASK) && SAME(DISPATCH) && SAME(FINISH) && SAME(EDGE) &&
                   SAME(STEP_TOTAL),
               "record types are the wire's event types");

enum {
    VARINT_BYTES = 5,
    PLAIN_EVENT_BYTES = VARINT_BYTES + 2 + 3, /* time, head and id */
};

static inline uint8_t *put_varint(uint8_t *out, uint32_t value) {
    for (; value > 0x7F; value >>= 7)
        *out++ = (uint8_t)(value | 0x80);
    *out++ = (uint8_t)value;
    return out;
}

uint32_t hp_lane_backlog(const hp_lane *lane) {
    if (!lane->tail)
        return 0;
    ptrdiff_t ahead = HP_PEEK(lane->cursor) - lane->tail;
    return (uint32_t)(ahead >= 0 ? ahead : ahead + (lane->last - lane->first) + 1);
}

/* Moves past the ring's own records, to the next event or to `cursor`. */
static hp_slot *pass_notes(hp_lane *lane, hp_slot *slot, const hp_slot *cursor) {
    while (slot != cursor && hp_word_type(slot->word) >= HP_SKIP) {
        if (hp_word_type(slot->word) != HP_SYNC) {
            slot = hp_word_type(slot->word) == HP_WRAP ? lane->first : slot + (hp_id)slot->word;
            continue;
        }
        lane->tail_epoch = slot[0].stamp;
        lane->sequence += slot[1].stamp - lane->tail_dropped;
        lane->tail_dropped = slot[1].stamp;
        lane->tail_pauses = slot[1].word;
        slot += HP_SYNC_SLOTS;
    }
    return slot;
}

static void free_up_to(hp_lane *lane, hp_slot *slot, const hp_slot *cursor) {
    ptrdiff_t taken = slot - lane->tail;
    if (taken < 0)
        taken += lane->last - lane->first + 1;
    bool caught_up = (slot == cursor && taken == 0) || (uint32_t)taken >= lane->due_slots;
    lane->due_slots = caught_up ? 0 : lane->due_slots - (uint32_t)taken;
    HP_RELEASE(lane->tail, slot);
}

void hp_lane_discard(hp_lane *lane) {
    const hp_slot *cursor = HP_ACQUIRE(lane->cursor);
    hp_slot *slot = pass_notes(lane, lane->tail, cursor);
    while (slot != cursor) {
        lane->sequence++;
        slot = pass_notes(lane, slot + hp_word_slots(slot->word), cursor);
    }
    free_up_to(lane, slot, cursor);
}

/* Writes the head and values of any event but a plain kernel start or the end that matches it. */
static uint8_t *put_general(uint8_t *out, const hp_lane *lane, const hp_slot *slot) {
    uint32_t values[1 + HP_MAX_RANK] = {(hp_id)slot->word};
    unsigned type = hp_word_type(slot->word);
    unsigned count = hp_word_values(slot->word);
    for (unsigned i = 0; i < count; i++)
        values[1 + i] = i % 2 ? slot[1 + i / 2].word : slot[1 + i / 2].stamp;
    if (type == HP_PHASE_ || type == HP_SUBMIT_) {
        uint64_t began = ((uint64_t)values[2] << 32 | values[1]) - 1;
        uint64_t ticks =
            hp_time_in_epoch(lane->tail_epoch, slot->stamp ^ lane->clock->flip) - began;
        values[1] = (uint32_t)ticks;
        values[2] = (uint32_t)(ticks >> 32);
    }
    for (count++; count > 0 && values[count - 1] == 0;)
        count--;
    out = put_varint(out, count << 6 | type << 1 | 1);
    for (unsigned i = 0; i < count; i++)
        out = put_varint(out, values[i]);
    return out;
}

/* Codes events from *from until the frame is full or the next one needs a new batch. */
static uint8_t *put_events(hp_lane *lane, hp_slot **from, const hp_slot *cursor, uint8_t *out,
                           const uint8_t *end) {
    const uint32_t flip = lane->clock->flip;
    const uint8_t *last_start = end - PLAIN_EVENT_BYTES;
    hp_slot *slot = *from;
    uint32_t previous = slot->stamp ^ flip;
    uint32_t matching_end = HP_WORD_(HP_KERNEL_END_, 0, 1); /* no record has this word */
    uint32_t count = 0;
    while (slot != cursor && out <= last_start) {
        uint32_t word = slot->word;
        if (word == HP_WORD_(HP_WRAP, 0, 0)) {
            slot = lane->first;
            continue;
        }
        uint32_t delta = (slot->stamp ^ flip) - previous;
        if (delta > INT32_MAX)
            break;
        if (word == matching_end) {
            out = put_varint(out, delta << 1 | 1);
            slot++;
        } else if (word <= UINT16_MAX) {
            out = put_varint(put_varint(out, delta << 1), word << 1);
            matching_end = HP_WORD_(HP_KERNEL_END_, word, 0);
            slot++;
        } else {
            if (hp_word_type(word) >= HP_SKIP ||
                (size_t)(last_start - out) < (size_t)hp_word_values(word) * VARINT_BYTES)
                break;
            out = put_general(put_varint(out, delta << 1), lane, slot);
            if (hp_word_type(word) == HP_KERNEL_START_)
                matching_end = HP_WORD_(HP_KERNEL_END_, (hp_id)word, 0);
            slot += hp_word_slots(word);
        }
        previous += delta;
        count++;
    }
    lane->sequence += count;
    *from = slot;
    return out;
}

/* Reports drops that no later event has reported. `dropped` was read before the ring was found
 * empty, so they all come after the last event that was taken. */
static size_t take_drops(hp_lane *lane, uint32_t dropped, uint32_t boot_id, uint8_t *frame) {
    uint32_t untold = dropped - lane->tail_dropped;
    if (untold == 0 || untold > INT32_MAX)
        return 0;
    lane->tail_dropped = dropped;
    lane->sequence += untold;
    const hp_fw_Batch batch = {
        .boot_id = boot_id,
        .lane = lane->number,
        .sequence = lane->sequence,
        .pauses = lane->tail_pauses,
    };
    size_t size = hp_frame_encode(frame, HP_FRAME_BYTES_, hp_fw_Batch_fields, &batch);
    return hp_frame_seal(frame, hp_fw_Kind_KIND_BATCH, size);
}

size_t hp_lane_take_batch(hp_lane *lane, uint32_t boot_id, uint8_t *frame) {
    uint32_t dropped = HP_ACQUIRE(lane->dropped);
    const hp_slot *cursor = HP_ACQUIRE(lane->cursor);
    hp_slot *slot = pass_notes(lane, lane->tail, cursor);
    if (slot == cursor) {
        free_up_to(lane, slot, cursor);
        return take_drops(lane, dropped, boot_id, frame);
    }
    const hp_fw_Batch batch = {
        .boot_id = boot_id,
        .lane = lane->number,
        .sequence = lane->sequence,
        .base_ticks = hp_time_in_epoch(lane->tail_epoch, slot->stamp ^ lane->clock->flip),
        .pauses = lane->tail_pauses,
    };
    uint8_t *message = frame + HP_FRAME_HEAD;
    uint8_t *field = message + hp_frame_encode(frame, HP_FRAME_BYTES_, hp_fw_Batch_fields, &batch);

    /* The events are coded in place, after a tag and a length that always takes two bytes. */
    uint8_t *events = field + 3;
    uint8_t *end = put_events(lane, &slot, cursor, events, frame + HP_FRAME_BYTES_ - HP_FRAME_TAIL);
    field[0] = hp_fw_Batch_events_tag << 3 | PB_WT_STRING;
    field[1] = (uint8_t)((end - events) | 0x80);
    field[2] = (uint8_t)((end - events) >> 7);
    free_up_to(lane, slot, cursor);
    return hp_frame_seal(frame, hp_fw_Kind_KIND_BATCH, (size_t)(end - message));
}
