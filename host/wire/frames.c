#include "host/wire/frames.h"

#include <pb_decode.h>
#include <pb_encode.h>
#include <string.h>
#include <zlib.h>

#include "host/base/bytes.h"

enum {
    HEAD = hp_wire_Constant_FRAME_HEAD_BYTES
};

static uint8_t head_check(const uint8_t *head) {
    return (uint8_t) ~(head[1] + head[2] + head[3]);
}

static bool is_head(const uint8_t *head) {
    return head[0] == hp_wire_Constant_FRAME_SYNC && head[4] == head_check(head) &&
           hp_load_16(head + 2) <= hp_wire_Constant_MAX_MESSAGE_BYTES;
}

static uint32_t crc_of(const uint8_t *frame, size_t message_size) {
    return (uint32_t)crc32_z(0, frame, HEAD + message_size);
}

bool hp_frame_at(const uint8_t *bytes, size_t size, hp_frame *frame) {
    if (size < HP_FRAME_OVERHEAD || !is_head(bytes))
        return false;
    *frame = (hp_frame){bytes[1], bytes + HEAD, hp_load_16(bytes + 2)};
    return size >= frame->size + HP_FRAME_OVERHEAD &&
           hp_load_32(bytes + HEAD + frame->size) == crc_of(bytes, frame->size);
}

uint8_t *hp_deframer_space(hp_deframer *deframer, size_t *capacity) {
    memmove(deframer->bytes, deframer->bytes + deframer->start, hp_deframer_pending(deframer));
    deframer->end -= deframer->start;
    deframer->start = 0;
    *capacity = sizeof deframer->bytes - deframer->end;
    return deframer->bytes + deframer->end;
}

void hp_deframer_add(hp_deframer *deframer, size_t size) {
    deframer->end += size;
}

bool hp_deframer_next(hp_deframer *deframer, bool at_end, hp_frame *frame) {
    for (; hp_deframer_pending(deframer) > 0; deframer->start++, deframer->skipped_bytes++) {
        const uint8_t *head = deframer->bytes + deframer->start;
        size_t pending = hp_deframer_pending(deframer);
        if (pending < HEAD && !at_end && head[0] == hp_wire_Constant_FRAME_SYNC)
            return false;
        if (pending < HEAD || !is_head(head))
            continue;
        if (hp_frame_at(head, pending, frame)) {
            deframer->start += frame->size + HP_FRAME_OVERHEAD;
            return true;
        }
        if (!at_end && pending < (size_t)hp_load_16(head + 2) + HP_FRAME_OVERHEAD)
            return false;
        deframer->damaged_frames++;
    }
    return false;
}

size_t hp_frame_make(uint8_t *out, size_t capacity, uint8_t kind, const pb_msgdesc_t *fields,
                     const void *message) {
    pb_ostream_t stream = pb_ostream_from_buffer(out + HEAD, capacity - HP_FRAME_OVERHEAD);
    if (!pb_encode(&stream, fields, message))
        return 0;
    out[0] = hp_wire_Constant_FRAME_SYNC;
    out[1] = kind;
    hp_store_16(out + 2, (uint16_t)stream.bytes_written);
    out[4] = head_check(out);
    hp_store_32(out + HEAD + stream.bytes_written, crc_of(out, stream.bytes_written));
    return stream.bytes_written + HP_FRAME_OVERHEAD;
}

bool hp_frame_decode(const hp_frame *frame, const pb_msgdesc_t *fields, void *message) {
    pb_istream_t stream = pb_istream_from_buffer(frame->message, frame->size);
    return pb_decode(&stream, fields, message);
}
