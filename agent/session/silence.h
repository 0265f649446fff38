/* Says why a link brought no frame, from what it brought instead. */
#ifndef HP_AGENT_SILENCE_H
#define HP_AGENT_SILENCE_H

#include "agent/links/link.h"

/* Zero it. */
typedef struct {
    uint64_t bytes;
    uint64_t text_bytes;
    char first_line[48];
    bool has_line;
} hp_silence;

void hp_silence_add(hp_silence *silence, const uint8_t *bytes, size_t size);

/* `waited_ns` is -1 if the link ended. */
void hp_silence_explain(const hp_silence *silence, const hp_link *link, int64_t waited_ns,
                        hp_error *error);

#endif
