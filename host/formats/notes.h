/* Counts what a reader passes over or doubts, so that a million faults of a kind make one warning.
 * A zeroed list is empty. */
#ifndef HP_HOST_NOTES_H
#define HP_HOST_NOTES_H

#include "host/trace/trace.h"

typedef struct {
    HP_VEC(struct hp_note) all;
} hp_notes;

/* Counts one more under `what`, a string literal. */
bool hp_notes_add(hp_notes *notes, uint64_t line, const char *what, hp_error *error);

/* The same, but a line that was the last to be counted under `what` is not counted again. */
bool hp_notes_add_once(hp_notes *notes, uint64_t line, const char *what, hp_error *error);

/* Gives the trace a warning for each: `FILE:LINE: WHAT (3 NOUNs in all)`, with the first line. */
bool hp_notes_warn(const hp_notes *notes, const char *noun, hp_trace *trace, hp_error *error);

void hp_notes_free(hp_notes *notes);

#endif
