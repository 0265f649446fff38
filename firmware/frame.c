#include "frame.h"

#include <pb_encode.h>

#include "ports/port.h"

#ifdef HP_PORT_CRC
#define crc_of hp_port_crc
#else
/* The table of zlib's CRC-32 is linear in the index's bits, so eight entries generate it. */
#define CRC_BIT(n, bit, entry) ((n) >> (bit)&1 ? (entry) : 0U)
#define CRC_1(n)                                                                                   \
    (CRC_BIT(n, 0, 0x77073096U) ^ CRC_BIT(n, 1, 0xEE0E612CU) ^ CRC_BIT(n, 2, 0x076DC419U) ^        \
     CRC_BIT(n, 3, 0x0EDB8832U) ^ CRC_BIT(n, 4, 0x1DB71064U) ^ CRC_BIT(n, 5, 0x3B6E20C8U) ^        \
     CRC_BIT(n, 6, 0x76DC4190U) ^ CRC_BIT(n, 7, 0xEDB88320U))
#define CRC_4(n) CRC_1(n), CRC_1((n) + 1), CRC_1((n) + 2), CRC_1((n) + 3)
#define CRC_16(n) CRC_4(n), CRC_4((n) + 4), CRC_4((n) + 8), CRC_4((n) + 12)
#define CRC_64(n) CRC_16(n), CRC_16((n) + 16), CRC_16((n) + 32), CRC_16((n) + 48)

static const uint32_t crc_table[256] = {CRC_64(0U), CRC_64(64U), CRC_64(128U), CRC_64(192U)};

static inline uint32_t crc_step(uint32_t crc) {
    return crc_table[(uint8_t)crc] ^ crc >> 8;
}

static uint32_t crc_of(const uint8_t *bytes, size_t size) {
    uint32_t crc = UINT32_MAX;
    /* A word at a time, which takes 4 instructions a byte instead of 7. */
    for (; size >= 4; size -= 4, bytes += 4) {
        crc ^= bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 |
               (uint32_t)bytes[3] << 24;
        crc = crc_step(crc_step(crc_step(crc_step(crc))));
    }
    while (size-- > 0)
        crc = crc_step(crc ^ *bytes++);
    return ~crc;
}
#endif

static uint8_t head_check(const uint8_t *frame) {
    return (uint8_t) ~(frame[1] + frame[2] + frame[3]);
}

size_t hp_frame_encode(uint8_t *frame, size_t capacity, const pb_msgdesc_t *fields,
                       const void *message) {
    pb_ostream_t stream =
        pb_ostream_from_buffer(frame + HP_FRAME_HEAD, capacity - HP_FRAME_HEAD - HP_FRAME_TAIL);
    /* Every message fits its frame: texts are cut to size, and the rest is bounded. */
    return pb_encode(&stream, fields, message) ? stream.bytes_written : 0;
}

size_t hp_frame_seal(uint8_t *frame, hp_fw_Kind kind, size_t message_size) {
    frame[0] = hp_fw_Constant_FRAME_SYNC;
    frame[1] = (uint8_t)kind;
    frame[2] = (uint8_t)message_size;
    frame[3] = (uint8_t)(message_size >> 8);
    frame[4] = head_check(frame);
    size_t size = HP_FRAME_HEAD + message_size;
    uint32_t crc = crc_of(frame, size);
    for (unsigned i = 0; i < HP_FRAME_TAIL; i++)
        frame[size++] = (uint8_t)(crc >> 8 * i);
    return size;
}

int hp_frame_check(const uint8_t *bytes, size_t size, size_t capacity) {
    /* What the CRC of any bytes followed by their own CRC comes to. */
    const uint32_t residue = 0x2144DF1C;
    if (size > 0 && bytes[0] != hp_fw_Constant_FRAME_SYNC)
        return -1;
    if (size < HP_FRAME_HEAD)
        return 0;
    size_t whole = HP_FRAME_HEAD + (bytes[2] | (size_t)bytes[3] << 8) + HP_FRAME_TAIL;
    if (bytes[4] != head_check(bytes) || whole > capacity)
        return -1;
    if (size < whole)
        return 0;
    return crc_of(bytes, whole) == residue ? (int)whole : -1;
}
