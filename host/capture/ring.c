#include "host/capture/ring.h"

#include <pb_encode.h>

#include "host/base/bytes.h"
#include "host/wire/events.h"

#define EMPTY UINT32_MAX
#define BLOCK_HEAD UINT32_C(0x00FD0001)
#define SYNC UINT32_C(0x02FF0000)

enum {
    TYPE_SKIP = 253,
    TYPE_WRAP = 254,
    EPOCH_SHIFT = 28,
    MAX_EVENT_TYPE = 31,
};

typedef struct {
    const hp_ring *ring;
    hp_record_handler *handle;
    void *context;
    hp_ring_findings *findings;
    bool begun;
    uint32_t epoch;
    uint32_t dropped;
    uint32_t pauses;
    uint32_t breaks; /* counted with the pauses, since both stop spans from pairing */
    uint64_t sequence;
    uint64_t last_ticks;
} decoder;

static uint32_t stamp_of(const uint8_t *slot) {
    return hp_load_32(slot);
}

static uint32_t word_of(const uint8_t *slot) {
    return hp_load_32(slot + 4);
}

static uint32_t type_of(uint32_t word) {
    return word >> 16 & 0xFF;
}

static size_t bytes_of(uint32_t word) {
    return (size_t)HP_SLOT_BYTES * (1 + ((word >> 24) + 1) / 2);
}

static uint64_t ticks_of(const decoder *self, uint32_t epoch, const uint8_t *slot) {
    uint64_t start = (uint64_t)epoch << EPOCH_SHIFT;
    uint32_t stamp = self->ring->counts_down ? ~stamp_of(slot) : stamp_of(slot);
    return start + (uint32_t)(stamp - (uint32_t)start);
}

/* A marker that was halted between its two stores leaves a word with no stamp. */
static bool ends_the_events(const uint8_t *slot, const uint8_t *end) {
    uint32_t word = word_of(slot);
    return word == EMPTY || type_of(word) == TYPE_SKIP || type_of(word) == TYPE_WRAP ||
           (stamp_of(slot) == EMPTY && slot + HP_SLOT_BYTES < end &&
            word_of(slot + HP_SLOT_BYTES) == EMPTY);
}

/* Where the block's records end, or NULL if they make no sense or go back in time. */
static const uint8_t *check_block(const decoder *self, const uint8_t *block) {
    const uint8_t *end = block + (size_t)self->ring->block_slots * HP_SLOT_BYTES;
    const uint8_t *slot = block + HP_SLOT_BYTES;
    uint32_t epoch = 0;
    uint64_t ticks = self->last_ticks;
    if (word_of(slot) != SYNC && word_of(slot) != EMPTY)
        return NULL;
    for (; slot < end && !ends_the_events(slot, end); slot += bytes_of(word_of(slot))) {
        uint32_t word = word_of(slot);
        if (bytes_of(word) >= (size_t)(end - slot))
            return NULL;
        if (word == SYNC) {
            epoch = stamp_of(slot);
            continue;
        }
        if (type_of(word) > MAX_EVENT_TYPE || word >> 24 > HP_EVENT_VALUES ||
            ticks_of(self, epoch, slot) < ticks)
            return NULL;
        ticks = ticks_of(self, epoch, slot);
    }
    return slot;
}

static bool put_event(pb_ostream_t *stream, const pb_field_t *field, void *const *event) {
    const pb_ostream_t *coded = *event;
    return pb_encode_tag_for_field(stream, field) &&
           pb_encode_string(stream, (const uint8_t *)coded->state - coded->bytes_written,
                            coded->bytes_written);
}

static uint32_t level_of(uint32_t type) {
    if (type == hp_wire_Event_EVENT_PHASE || type == hp_wire_Event_EVENT_SUBMIT ||
        type == hp_wire_Event_EVENT_STEP_TOTAL)
        return 3;
    return type >= hp_wire_Event_EVENT_TASK && type <= hp_wire_Event_EVENT_EDGE ? 2 : 1;
}

/* A batch for each event keeps this simple, and a ring is small. */
static bool emit_event(decoder *self, const uint8_t *slot, hp_error *error) {
    uint32_t word = word_of(slot);
    uint32_t type = type_of(word);
    uint32_t count = word >> 24;
    uint32_t values[HP_EVENT_VALUES] = {0};
    for (size_t i = 0; i < count; i++)
        values[i] = hp_load_32(slot + HP_SLOT_BYTES + 4 * i);
    self->last_ticks = ticks_of(self, self->epoch, slot);
    if (type == hp_wire_Event_EVENT_PHASE || type == hp_wire_Event_EVENT_SUBMIT) {
        uint64_t length = self->last_ticks + 1 - (values[0] | (uint64_t)values[1] << 32);
        values[0] = (uint32_t)length;
        values[1] = (uint32_t)(length >> 32);
    }
    if (level_of(type) > self->findings->level)
        self->findings->level = level_of(type);

    uint8_t bytes[64];
    pb_ostream_t coded = pb_ostream_from_buffer(bytes, sizeof bytes);
    (void)(pb_encode_varint(&coded, 0) &&
           pb_encode_varint(&coded, (count + 1) << 6 | type << 1 | 1) &&
           pb_encode_varint(&coded, word & 0xFFFF));
    for (size_t i = 0; i < count; i++)
        (void)pb_encode_varint(&coded, values[i]);
    hp_wire_Batch batch = {
        .lane = self->ring->lane,
        .sequence = self->sequence++,
        .base_ticks = self->last_ticks,
        .pauses = self->pauses + self->breaks,
        .events = {{.encode = put_event}, &coded},
    };
    return hp_record_hand_on(self->handle, self->context, hp_wire_Kind_KIND_BATCH,
                             hp_wire_Batch_fields, &batch, error);
}

static bool decode_block(decoder *self, const uint8_t *block, hp_error *error) {
    const uint8_t *end = check_block(self, block);
    if (!end) {
        self->findings->damaged_blocks++;
        self->breaks++;
        return true;
    }
    for (const uint8_t *slot = block + HP_SLOT_BYTES; slot < end; slot += bytes_of(word_of(slot))) {
        if (word_of(slot) != SYNC) {
            if (!emit_event(self, slot, error))
                return false;
            continue;
        }
        self->epoch = stamp_of(slot);
        if (self->begun)
            self->sequence += stamp_of(slot + HP_SLOT_BYTES) - self->dropped;
        self->begun = true;
        self->dropped = stamp_of(slot + HP_SLOT_BYTES);
        self->pauses = word_of(slot + HP_SLOT_BYTES);
    }
    return true;
}

static const uint8_t *block_at(const hp_ring *ring, uint64_t index) {
    return ring->blocks + index % ring->block_count * ring->block_slots * HP_SLOT_BYTES;
}

/* The end of the longest run of consecutive numbers, so that one overwritten head cannot pass for
 * the newest. */
static uint32_t find_newest(const hp_ring *ring) {
    uint32_t longest = 0;
    uint32_t newest = 0;
    uint32_t run = 0;
    uint32_t number = 0;
    for (uint64_t i = 0; i < 2 * (uint64_t)ring->block_count; i++) {
        const uint8_t *block = block_at(ring, i);
        if (word_of(block) != BLOCK_HEAD)
            run = 0;
        else
            run = run > 0 && stamp_of(block) == number + 1 ? run + 1 : 1;
        number = stamp_of(block);
        if (run > longest) {
            longest = run;
            newest = (uint32_t)(i % ring->block_count);
        }
    }
    /* Good blocks may follow a damaged one. */
    uint32_t found = newest;
    for (uint32_t ahead = 1; ahead < ring->block_count; ahead++) {
        const uint8_t *block = block_at(ring, (uint64_t)newest + ahead);
        if (word_of(block) == BLOCK_HEAD &&
            stamp_of(block) == stamp_of(block_at(ring, newest)) + ahead)
            found = (uint32_t)(((uint64_t)newest + ahead) % ring->block_count);
    }
    return found;
}

bool hp_ring_decode(const hp_ring *ring, hp_record_handler *handle, void *context,
                    hp_ring_findings *findings, hp_error *error) {
    if (ring->block_count == 0)
        return true;
    decoder self = {.ring = ring, .handle = handle, .context = context, .findings = findings};
    uint32_t newest = find_newest(ring);
    uint32_t number = stamp_of(block_at(ring, newest)) - ring->block_count;
    for (uint64_t i = 1; i <= ring->block_count; i++) {
        const uint8_t *block = block_at(ring, newest + i);
        if (++number == stamp_of(block) && word_of(block) == BLOCK_HEAD) {
            if (!decode_block(&self, block, error))
                return false;
        } else if (word_of(block) != EMPTY || self.begun) {
            findings->damaged_blocks++;
            self.breaks++;
        }
    }
    return true;
}
