/* A kernelslist.g, which names the traces to simulate, and the header of a trace. */
#ifndef HP_HOST_ACCEL_SIM_LIST_H
#define HP_HOST_ACCEL_SIM_LIST_H

#include "host/accel_sim/text.h"
#include "host/base/output.h"
#include "host/base/strings.h"

#define HP_LIST_NAME "kernelslist.g"
#define HP_SAVED_LIST_NAME "kernelslist.old.g"

typedef struct {
    const char *text;
    bool is_trace; /* else it is a copy to the device */
} hp_list_line;

/* A zeroed list is empty. Free it even after a failure. */
typedef struct {
    HP_VEC(hp_list_line) lines;
    size_t trace_count;
    size_t ignored; /* lines that the simulator would pass over, blank ones aside */
    hp_strings texts;
} hp_list;

bool hp_list_read(const char *path, hp_list *list, hp_error *error);

/* Writes each trace as often as times[its line] says, and the copies before the last one written:
 * a later copy would abort the simulator. `flat` leaves out the traces' folders. */
void hp_list_write(const hp_list *list, const uint8_t *times, bool flat, hp_output *output);

void hp_list_free(hp_list *list);

typedef struct {
    char *name;      /* from malloc */
    uint64_t blocks; /* 0 if the header does not say */
} hp_trace_header;

/* Fails if the file cannot be read or does not name its kernel. */
bool hp_trace_header_read(const char *path, hp_trace_header *header, hp_error *error);

#endif
