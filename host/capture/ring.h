/* Decodes the blocks of one flight recorder's ring into Batch messages. */
#ifndef HP_HOST_CAPTURE_RING_H
#define HP_HOST_CAPTURE_RING_H

#include "host/capture/records.h"

enum {
    HP_SLOT_BYTES = 8,
    HP_MAX_BLOCK_SLOTS = 256,
};

typedef struct {
    const uint8_t *blocks;
    uint32_t block_count;
    uint32_t block_slots;
    uint32_t lane;
    bool counts_down;
} hp_ring;

typedef struct {
    uint32_t level;          /* the least that gives the events found */
    uint64_t damaged_blocks; /* their events are left out, and no span is paired across them */
} hp_ring_findings;

/* Hands on the batches, oldest first, and adds to *findings. */
bool hp_ring_decode(const hp_ring *ring, hp_record_handler *handle, void *context,
                    hp_ring_findings *findings, hp_error *error);

#endif
