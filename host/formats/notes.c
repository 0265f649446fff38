#include "host/formats/notes.h"

#include <inttypes.h>

struct hp_note {
    const char *what;
    uint64_t first_line;
    uint64_t count;
};

bool hp_notes_add(hp_notes *notes, uint64_t line, const char *what, hp_error *error) {
    for (size_t i = 0; i < notes->all.count; i++) {
        if (notes->all.items[i].what == what) {
            notes->all.items[i].count++;
            return true;
        }
    }
    return hp_vec_push(&notes->all, (struct hp_note){what, line, 1}) || hp_fail_memory(error);
}

bool hp_notes_warn(const hp_notes *notes, const char *noun, hp_trace *trace, hp_error *error) {
    for (size_t i = 0; i < notes->all.count; i++) {
        const struct hp_note *note = &notes->all.items[i];
        if (!hp_trace_warn(trace, error, "%s:%" PRIu64 ": %s (%" PRIu64 " %s%s in all)",
                           hp_trace_path(trace), note->first_line, note->what, note->count, noun,
                           note->count == 1 ? "" : "s"))
            return false;
    }
    return true;
}

void hp_notes_free(hp_notes *notes) {
    hp_vec_free(&notes->all);
}
