/* Reads a device log's rows in the order of the file. Titles and headers may be missing, and may
 * come again where logs were joined.
 *
 *     hp_tt_rows rows = {0};
 *     bool ok = hp_tt_rows_open(&rows, trace, error);
 *     while (ok && (ok = hp_tt_rows_next(&rows, error)) && !rows.csv.ended)
 *         ok = use(&rows.row);
 *     hp_tt_rows_close(&rows);
 */
#ifndef HP_HOST_TT_ROWS_H
#define HP_HOST_TT_ROWS_H

#include "host/formats/tt_metal/layout.h"
#include "host/formats/tt_metal/tally.h"

typedef struct {
    hp_trace *trace;
    hp_csv csv;
    hp_tt_title title; /* an assumed one if the log has none */
    hp_tt_layout layout;
    hp_tt_row row; /* its texts last until the next is read */

    hp_tt_tally comments;
    hp_tt_tally timeless;
} hp_tt_rows;

bool hp_tt_rows_recognize(const uint8_t *head, size_t size);

/* Starts at the top of the trace's input, and finds the title and the layout. */
bool hp_tt_rows_open(hp_tt_rows *rows, hp_trace *trace, hp_error *error);

/* At the end, adds warnings of what was passed over to the trace. */
bool hp_tt_rows_next(hp_tt_rows *rows, hp_error *error);

void hp_tt_rows_close(hp_tt_rows *rows);

#endif
