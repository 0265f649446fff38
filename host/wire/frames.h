/* Finds frames in a byte stream, and makes them (docs/wire.md). Whatever is not a whole frame with
 * the right CRC is skipped and counted, and the search goes on from the next byte. */
#ifndef HP_HOST_FRAMES_H
#define HP_HOST_FRAMES_H

#include <stdbool.h>

#include "host/wire/wire.pb.h"

enum {
    HP_FRAME_OVERHEAD = hp_wire_Constant_FRAME_HEAD_BYTES + 4,
    HP_DEFRAMER_BYTES = 128 * 1024,
};

typedef struct {
    uint8_t kind;
    const uint8_t *message;
    size_t size;
} hp_frame;

/* Whether the bytes start with a whole, good frame. */
bool hp_frame_at(const uint8_t *bytes, size_t size, hp_frame *frame);

/* A zeroed one is ready. */
typedef struct {
    uint64_t damaged_frames; /* a good head with a bad CRC, or with no end */
    uint64_t skipped_bytes;
    size_t start;
    size_t end;
    uint8_t bytes[HP_DEFRAMER_BYTES];
} hp_deframer;

/* Where to put the next bytes, once every frame has been taken. Then call hp_deframer_add(). */
uint8_t *hp_deframer_space(hp_deframer *deframer, size_t *capacity);
void hp_deframer_add(hp_deframer *deframer, size_t size);

/* Takes the next frame, whose message lasts until hp_deframer_space(). With `at_end`, no more bytes
 * will come, so a frame that is not whole is damaged. */
bool hp_deframer_next(hp_deframer *deframer, bool at_end, hp_frame *frame);

/* Bytes that follow the last frame taken. */
static inline size_t hp_deframer_pending(const hp_deframer *deframer) {
    return deframer->end - deframer->start;
}

/* Encodes and frames a message. Returns the frame's size, or 0 if it does not fit. */
size_t hp_frame_make(uint8_t *out, size_t capacity, uint8_t kind, const pb_msgdesc_t *fields,
                     const void *message);

bool hp_frame_decode(const hp_frame *frame, const pb_msgdesc_t *fields, void *message);

#endif
