/* Perfetto packets on their way into a file, compressed a chunk at a time. Calls return nothing:
 * failures are the output's.
 *
 * nanopb encodes the rare packets. Events are encoded directly, because there are two for each span
 * and nanopb encodes every nested message twice. */
#ifndef HP_HOST_PERFETTO_PACKETS_H
#define HP_HOST_PERFETTO_PACKETS_H

#include "host/base/output.h"
#include "host/base/vec.h"
#include "host/formats/perfetto/perfetto.pb.h"

typedef HP_VEC(uint8_t) hp_packet_bytes;

/* Starts zeroed but for its output. */
typedef struct {
    hp_output *output;
    hp_packet_bytes chunk;
    hp_packet_bytes compressed;
    hp_packet_bytes event; /* the fields of the next event */
    struct libdeflate_compressor *compressor;
} hp_packets;

/* Writes what is left, and frees the buffers. */
void hp_packets_close(hp_packets *packets);

/* A string field that holds the parts, up to a NULL, as one valid UTF-8 text. They are borrowed. */
pb_callback_t hp_packets_text(const char **parts);

void hp_packets_write(hp_packets *packets, const hp_pf_Packet *packet);

/* Each adds a field to the next event. Tags are the generated ones. `value` is the bits of a
 * double for an argument's real_value. */
void hp_packets_add_number(hp_packets *packets, uint32_t tag, uint64_t value);
void hp_packets_add_flow(hp_packets *packets, uint32_t tag, uint64_t id);
void hp_packets_add_argument(hp_packets *packets, uint64_t name_iid, uint32_t tag, uint64_t value);

/* Writes the event, `elapsed_ns` after the one before it on that sequence. */
void hp_packets_write_event(hp_packets *packets, uint32_t sequence, uint64_t elapsed_ns);

#endif
