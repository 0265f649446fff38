/* The lines of a tt-metal device log, whatever its layout. */
#ifndef HP_HOST_TT_ROW_H
#define HP_HOST_TT_ROW_H

#include "host/base/cell.h"
#include "host/base/map.h"
#include "host/base/output.h"

typedef struct {
    char arch[32]; /* in lower case; empty if it is not known */
    uint32_t mhz;
    uint32_t max_cores; /* 0 if it is not known */
    bool in_ghz;        /* worded as "Chip clock is at 1.2 GHz" */
} hp_tt_title;

typedef enum {
    HP_TT_START,
    HP_TT_END,
    HP_TT_TOTAL, /* `data` is the cycles spent in a zone */
    HP_TT_DATA,
    HP_TT_EVENT,
} hp_tt_type;

/* The ids that have a meaning in the six-column layout. */
enum {
    HP_TT_FIRMWARE_START = 1,
    HP_TT_KERNEL_START,
    HP_TT_KERNEL_END,
    HP_TT_FIRMWARE_END,
};

/* A replayed operation repeats its run id, so it takes all three to tell operations apart. */
typedef struct {
    uint32_t run;     /* 0 outside an operation */
    uint32_t trace;   /* HP_NONE outside a replay */
    uint32_t counter; /* likewise */
} hp_tt_operation;

/* One marker. In the six-column layout it has only the fields up to `time`. */
typedef struct {
    uint32_t slot;
    uint32_t x;
    uint32_t y;
    hp_cell processor;
    uint32_t id;
    int64_t time;

    uint64_t data;
    bool data_is_negative; /* then `data` is its two's complement */
    hp_tt_operation operation;
    hp_cell zone;
    hp_tt_type type;
    uint32_t source_line;
    hp_cell source_file;
    hp_cell meta;
} hp_tt_row;

static inline bool hp_tt_same_operation(hp_tt_operation a, hp_tt_operation b) {
    return a.run == b.run && a.trace == b.trace && a.counter == b.counter;
}

/* What the `type` column calls it, such as "ZONE_START". */
const char *hp_tt_type_name(hp_tt_type type);

/* Reads a title, even if a spreadsheet has split it into cells. False if the line is none. */
bool hp_tt_title_parse(hp_cell line, hp_tt_title *title);

/* Write the newest zone layout, or else the six-column one. */
void hp_tt_write_heading(hp_output *output, const hp_tt_title *title, bool has_zones);
void hp_tt_write_row(hp_output *output, const hp_tt_row *row, bool has_zones);

/* tt-metal's logs have no quoting. So a comma becomes a semicolon, a control character a space,
 * and what would open a quote or a spreadsheet's formula gets an apostrophe in front. A cell that
 * is not valid UTF-8 must be terminated. */
void hp_tt_write_text(hp_output *output, hp_cell text);

#endif
