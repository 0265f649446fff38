/* Which cell of a device log's row holds what, and the row's values. */
#ifndef HP_HOST_TT_LAYOUT_H
#define HP_HOST_TT_LAYOUT_H

#include "host/base/csv.h"
#include "host/formats/tt_metal/row.h"

enum {
    HP_TT_FIELDS = 15
};

typedef struct {
    uint32_t columns[HP_TT_FIELDS]; /* in the order of the newest layout; HP_NONE if absent */
    size_t width;                   /* 0 until a layout is known */
    bool has_zones;
} hp_tt_layout;

bool hp_tt_is_header(const hp_csv_record *record);

/* Whether a record starts as the rows of every layout do. */
bool hp_tt_is_row(const hp_csv_record *record);

/* Takes the layout from the current record, which is a header, or the first row of a log that has
 * none. */
bool hp_tt_layout_find(hp_tt_layout *layout, const hp_csv *csv, hp_error *error);

/* Reads the current record. The row points into it, and its time is HP_NO_TIME if that is missing.
 */
bool hp_tt_layout_read(const hp_tt_layout *layout, const hp_csv *csv, hp_tt_row *row,
                       hp_error *error);

/* Whether the current record's last cell is its time. */
bool hp_tt_layout_ends_in_time(const hp_tt_layout *layout, const hp_csv *csv);

#endif
