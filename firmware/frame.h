/* Frames, as docs/wire.md describes them: a head, one message, and a CRC-32. */
#ifndef HP_FIRMWARE_FRAME_H
#define HP_FIRMWARE_FRAME_H

#include "wire.pb.h"

enum {
    HP_FRAME_HEAD = hp_fw_Constant_FRAME_HEAD_BYTES,
    HP_FRAME_TAIL = 4,
};

/* Encodes a message where it belongs in a frame of `capacity` bytes. Returns the message's size. */
size_t hp_frame_encode(uint8_t *frame, size_t capacity, const pb_msgdesc_t *fields,
                       const void *message);

/* Adds the head and the CRC around a message. Returns the frame's size. */
size_t hp_frame_seal(uint8_t *frame, hp_fw_Kind kind, size_t message_size);

/* Looks at the first `size` bytes of a stream. Returns the size of the whole frame that they start
 * with, 0 if more bytes could make one within `capacity`, or -1 if they start none. */
int hp_frame_check(const uint8_t *bytes, size_t size, size_t capacity);

#endif
