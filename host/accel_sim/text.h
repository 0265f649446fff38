/* What the readers of Accel-Sim's text files share: lines, words and paths. */
#ifndef HP_HOST_ACCEL_SIM_TEXT_H
#define HP_HOST_ACCEL_SIM_TEXT_H

#include <limits.h>

#include "host/base/cell.h"
#include "host/base/input.h"

/* Where warnings go. The caller's function shows them; the library does not. */
typedef void hp_warn(const char *format, ...) HP_PRINTF(1);

/* Set `input` and leave the rest zeroed. */
typedef struct {
    hp_input *input;
    hp_cell line;    /* without space at either end; it lasts until the next is read */
    uint64_t number; /* from 1 */
    bool terminated; /* by LF, CRLF or CR, and not by the end of the file */
    bool ended;      /* there is no line */
} hp_lines;

/* A line of more than a megabyte comes in pieces. */
bool hp_lines_next(hp_lines *lines, hp_error *error);

static inline bool hp_starts_with(hp_cell cell, const char *prefix) {
    size_t size = strlen(prefix);
    return cell.size >= size && memcmp(cell.text, prefix, size) == 0;
}

bool hp_contains(hp_cell cell, const char *part);

/* Each removes what it finds from the front of the cell, or is false and leaves it. */
bool hp_take_prefix(hp_cell *cell, const char *prefix);
bool hp_take_count(hp_cell *cell, uint64_t *count);

/* A trace's name without its folder and extensions: kernel-5-ctx_0x2a. */
hp_cell hp_trace_stem(hp_cell path);

/* The 5 of such a path, or 0 if it has another form. */
uint64_t hp_trace_number(hp_cell path);

/* One that is too long is cut to a length that the system still refuses. */
typedef struct {
    char text[PATH_MAX + 1];
} hp_path;

hp_path hp_path_format(const char *format, ...) HP_PRINTF(1);

static inline hp_path hp_path_in(const char *folder, const char *name) {
    return hp_path_format("%s/%s", folder, name);
}

/* What follows the last slash. */
const char *hp_path_name(const char *path);

/* Whether anything has that name, a dangling link included. */
bool hp_path_exists(const char *path);

#endif
