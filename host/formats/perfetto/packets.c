#include "host/formats/perfetto/packets.h"

#include <errno.h>
#include <libdeflate.h>
#include <pb_encode.h>

#include "host/base/bytes.h"
#include "host/base/unicode.h"

enum {
    /* Perfetto asks for compressed packets below 512 KiB. */
    CHUNK_BYTES = 256 * 1024,
    FASTEST_LEVEL = 1,
    /* More than any one call adds, beside an event's or a packet's own bytes. */
    HEADROOM_BYTES = 64,
};

static uint8_t *put_varint(uint8_t *at, uint64_t value) {
    for (; value >= 0x80; value >>= 7)
        *at++ = (uint8_t)(value | 0x80);
    *at++ = (uint8_t)value;
    return at;
}

static size_t varint_size(uint64_t value) {
    return (size_t)(63 - __builtin_clzll(value | 1)) / 7 + 1;
}

static uint8_t *put_field(uint8_t *at, uint32_t tag, pb_wire_type_t type, uint64_t value) {
    at = put_varint(at, tag << 3 | type);
    if (type != PB_WT_64BIT)
        return put_varint(at, value);
    hp_store_32(at, (uint32_t)value);
    hp_store_32(at + 4, (uint32_t)(value >> 32));
    return at + 8;
}

/* Where the next bytes go, or NULL when memory runs out. */
static uint8_t *room_in(hp_packets *self, hp_packet_bytes *bytes, size_t size) {
    if (hp_vec_reserve(bytes, bytes->count + size + HEADROOM_BYTES))
        return bytes->items + bytes->count;
    hp_output_spoil(self->output, ENOMEM);
    return NULL;
}

static void fill_to(hp_packet_bytes *bytes, const uint8_t *end) {
    bytes->count = (size_t)(end - bytes->items);
}

/* Returns the compressed size, or 0 when memory runs out. */
static size_t deflate_chunk(hp_packets *self) {
    if (!self->compressor)
        self->compressor = libdeflate_alloc_compressor(FASTEST_LEVEL);
    if (!self->compressor)
        return 0;
    size_t most = libdeflate_zlib_compress_bound(self->compressor, self->chunk.count);
    uint8_t *room = room_in(self, &self->compressed, most);
    if (!room)
        return 0;
    return libdeflate_zlib_compress(self->compressor, self->chunk.items, self->chunk.count, room,
                                    most);
}

static void write_chunk(hp_packets *self) {
    size_t size = deflate_chunk(self);
    self->chunk.count = 0;
    if (size == 0) {
        hp_output_spoil(self->output, ENOMEM);
        return;
    }
    uint8_t inner[HEADROOM_BYTES];
    uint8_t outer[HEADROOM_BYTES];
    size_t inner_size =
        (size_t)(put_field(inner, hp_pf_Packet_compressed_packets_tag, PB_WT_STRING, size) - inner);
    uint8_t *end = put_field(outer, hp_pf_Trace_packet_tag, PB_WT_STRING, inner_size + size);
    hp_output_write(self->output, outer, (size_t)(end - outer));
    hp_output_write(self->output, inner, inner_size);
    hp_output_write(self->output, self->compressed.items, size);
}

/* Where the packet's own `size` bytes go, or NULL. */
static uint8_t *add_packet(hp_packets *self, size_t size) {
    if (self->chunk.count >= CHUNK_BYTES)
        write_chunk(self);
    uint8_t *at = room_in(self, &self->chunk, size);
    if (!at)
        return NULL;
    at = put_field(at, hp_pf_Trace_packet_tag, PB_WT_STRING, size);
    fill_to(&self->chunk, at + size);
    return at;
}

void hp_packets_close(hp_packets *packets) {
    if (packets->chunk.count > 0)
        write_chunk(packets);
    libdeflate_free_compressor(packets->compressor);
    hp_vec_free(&packets->chunk);
    hp_vec_free(&packets->compressed);
    hp_vec_free(&packets->event);
}

static bool encode_characters(pb_ostream_t *stream, const char *const *parts) {
    static const pb_byte_t replacement[] = {0xEF, 0xBF, 0xBD};
    bool ok = true;
    for (; *parts; parts++) {
        for (const char *at = *parts; ok && *at;) {
            const char *start = at;
            if (hp_unicode_next(&at) == 0xFFFD)
                ok = pb_write(stream, replacement, sizeof replacement);
            else
                ok = pb_write(stream, (const pb_byte_t *)start, (size_t)(at - start));
        }
    }
    return ok;
}

static bool encode_text(pb_ostream_t *stream, const pb_field_t *field, void *const *parts) {
    pb_ostream_t sizing = PB_OSTREAM_SIZING;
    return encode_characters(&sizing, *parts) && pb_encode_tag_for_field(stream, field) &&
           pb_encode_varint(stream, sizing.bytes_written) && encode_characters(stream, *parts);
}

pb_callback_t hp_packets_text(const char **parts) {
    return (pb_callback_t){.funcs.encode = encode_text, .arg = parts};
}

void hp_packets_write(hp_packets *packets, const hp_pf_Packet *packet) {
    size_t size = 0;
    uint8_t *at =
        pb_get_encoded_size(&size, hp_pf_Packet_fields, packet) ? add_packet(packets, size) : NULL;
    pb_ostream_t stream = pb_ostream_from_buffer(at, size);
    if (!at || !pb_encode(&stream, hp_pf_Packet_fields, packet))
        hp_output_spoil(packets->output, ENOMEM);
}

void hp_packets_add_number(hp_packets *packets, uint32_t tag, uint64_t value) {
    uint8_t *at = room_in(packets, &packets->event, 0);
    if (at)
        fill_to(&packets->event, put_field(at, tag, PB_WT_VARINT, value));
}

void hp_packets_add_flow(hp_packets *packets, uint32_t tag, uint64_t id) {
    uint8_t *at = room_in(packets, &packets->event, 0);
    if (at)
        fill_to(&packets->event, put_field(at, tag, PB_WT_64BIT, id));
}

/* An argument is always below 128 bytes, so its size is the one byte before it. */
void hp_packets_add_argument(hp_packets *packets, uint64_t name_iid, uint32_t tag, uint64_t value) {
    uint8_t *at = room_in(packets, &packets->event, 0);
    if (!at)
        return;
    uint8_t *start = put_field(at, hp_pf_Event_arguments_tag, PB_WT_STRING, 0);
    at = put_field(start, hp_pf_Argument_name_iid_tag, PB_WT_VARINT, name_iid);
    at = put_field(at, tag, tag == hp_pf_Argument_real_value_tag ? PB_WT_64BIT : PB_WT_VARINT,
                   value);
    start[-1] = (uint8_t)(at - start);
    fill_to(&packets->event, at);
}

void hp_packets_write_event(hp_packets *packets, uint32_t sequence, uint64_t elapsed_ns) {
    const size_t tag_bytes = 3;
    size_t size = packets->event.count;
    packets->event.count = 0;
    uint8_t *at = size == 0
                      ? NULL
                      : add_packet(packets, tag_bytes + varint_size(elapsed_ns) +
                                                varint_size(sequence) + varint_size(size) + size);
    if (!at)
        return;
    at = put_field(at, hp_pf_Packet_timestamp_tag, PB_WT_VARINT, elapsed_ns);
    at = put_field(at, hp_pf_Packet_sequence_tag, PB_WT_VARINT, sequence);
    at = put_field(at, hp_pf_Packet_event_tag, PB_WT_STRING, size);
    memcpy(at, packets->event.items, size);
}
