/* Walks the records of a capture. A damaged chunk is passed over, and a cut one ends the walk. */
#ifndef HP_HOST_CAPTURE_RECORDS_H
#define HP_HOST_CAPTURE_RECORDS_H

#include "host/base/input.h"
#include "host/wire/frames.h"

typedef struct {
    uint64_t damaged_bytes;   /* passed over between good chunks */
    uint64_t first_damage_at; /* if there are any */
    uint64_t good_end_at;     /* where the last good chunk ends */
    uint64_t trailing_bytes;  /* after it */
    uint64_t damaged_blocks;  /* of a dump's rings */
} hp_capture_damage;

/* `record` lasts for the call. */
typedef bool hp_record_handler(void *context, uint8_t source, const hp_frame *record,
                               hp_error *error);

/* Reads from the start of the file up to `end_at`, so that a file which is still growing can be
 * read twice alike. UINT64_MAX reads it all. */
typedef bool hp_record_walker(hp_input *input, uint64_t end_at, hp_record_handler *handle,
                              void *context, hp_capture_damage *damage, hp_error *error);
hp_record_walker hp_capture_walk;

/* For a walker that makes its records: encodes one and hands it on, as from source 0. */
bool hp_record_hand_on(hp_record_handler *handle, void *context, unsigned kind,
                       const pb_msgdesc_t *fields, const void *message, hp_error *error);

#endif
