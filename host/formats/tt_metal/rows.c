#include "host/formats/tt_metal/rows.h"

static bool starts_log(const hp_csv_record *record) {
    return hp_tt_is_row(record) || hp_tt_is_header(record);
}

bool hp_tt_rows_recognize(const uint8_t *head, size_t size) {
    return hp_csv_recognize(head, size, starts_log);
}

/* Moves past the lines above `first_line`, which need not be valid CSV, looking for the title. */
static bool read_preamble(hp_tt_rows *rows, uint64_t first_line, hp_error *error) {
    const uint8_t *bytes = NULL;
    size_t size = 0;
    if (!hp_input_peek(rows->trace->input, HP_CSV_MAX_RECORD_BYTES, &bytes, &size, error))
        return false;
    size_t at = 0;
    for (; rows->csv.next_line < first_line; rows->csv.next_line++) {
        size_t start = at;
        while (at < size && bytes[at] != '\n' && bytes[at] != '\r')
            at++;
        hp_tt_title title;
        if (hp_tt_title_parse((hp_cell){(const char *)bytes + start, at - start}, &title))
            rows->title = title;
        at += at + 1 < size && bytes[at] == '\r' && bytes[at + 1] == '\n' ? 2 : 1;
    }
    hp_input_skip(rows->trace->input, at);
    return true;
}

/* Only Grayskull, at 1.2 GHz, wrote logs with no title. */
static bool assume_title(hp_tt_rows *rows, hp_error *error) {
    static const hp_tt_title grayskull = {.arch = "grayskull", .mhz = 1200, .in_ghz = true};
    rows->title = rows->layout.has_zones ? (hp_tt_title){.mhz = 1000} : grayskull;
    return hp_trace_warn(rows->trace, error,
                         "%s: no title gives the clock, so %u MHz is assumed; to set it, add a "
                         "first line such as \"ARCH: blackhole, CHIP_FREQ[MHz]: 1350\"",
                         hp_trace_path(rows->trace), rows->title.mhz);
}

/* Leaves the log's header or first row as the next record. */
static bool seek_first_line(hp_tt_rows *rows, uint64_t first_line, hp_error *error) {
    hp_csv_open_records(&rows->csv, rows->trace->input, rows->csv.delimiter);
    return hp_input_rewind(rows->trace->input, error) && read_preamble(rows, first_line, error);
}

bool hp_tt_rows_open(hp_tt_rows *rows, hp_trace *trace, hp_error *error) {
    rows->trace = trace;
    if (!hp_input_rewind(trace->input, error) ||
        !hp_csv_open(&rows->csv, trace->input, starts_log, error))
        return false;
    uint64_t first_line = rows->csv.header_line;
    if (rows->csv.row_above_header &&
        !hp_trace_warn(trace, error, "%s:%" PRIu64 ": skipped a line that looks like a row",
                       hp_trace_path(trace), first_line - 1))
        return false;
    return seek_first_line(rows, first_line, error) && hp_csv_next(&rows->csv, error) &&
           hp_tt_layout_find(&rows->layout, &rows->csv, error) &&
           seek_first_line(rows, first_line, error) &&
           (rows->title.mhz > 0 || assume_title(rows, error));
}

void hp_tt_rows_close(hp_tt_rows *rows) {
    hp_csv_close(&rows->csv);
}

static bool fail_join(const hp_tt_rows *rows, const char *what, hp_error *error) {
    return hp_fail(error, "%s:%" PRIu64 ": a log with another %s starts here; split the file",
                   hp_trace_path(rows->trace), rows->csv.line, what);
}

static bool take_header(hp_tt_rows *rows, hp_error *error) {
    bool had_zones = rows->layout.has_zones;
    return hp_tt_layout_find(&rows->layout, &rows->csv, error) &&
           (rows->layout.has_zones == had_zones || fail_join(rows, "layout", error));
}

static bool parse_title_cells(const hp_csv_record *record, hp_tt_title *title) {
    char line[256];
    size_t size = 0;
    for (size_t i = 0; i < record->cells.count; i++) {
        hp_cell cell = record->cells.items[i];
        if (size + cell.size >= sizeof line)
            break;
        memcpy(line + size, cell.text, cell.size);
        size += cell.size;
        line[size++] = ',';
    }
    return hp_tt_title_parse((hp_cell){line, size}, title);
}

static bool skip_cut_row(hp_tt_rows *rows, hp_error *error) {
    rows->trace->complete = false;
    return hp_trace_warn(rows->trace, error,
                         "%s:%" PRIu64 ": skipped a row that the file stops in the middle of; it "
                         "may be cut short",
                         hp_trace_path(rows->trace), rows->csv.line);
}

/* For a record that is no row. If it is nothing else either, `error` already says what is wrong. */
static bool pass_over(hp_tt_rows *rows, hp_error *error) {
    const hp_csv_record *record = &rows->csv.row;
    hp_tt_title title;
    if (hp_tt_is_header(record))
        return take_header(rows, error);
    if (parse_title_cells(record, &title))
        return title.mhz == rows->title.mhz || fail_join(rows, "clock", error);
    if (hp_csv_is_comment(&rows->csv)) {
        hp_tt_tally_add(&rows->comments, rows->csv.line);
        return true;
    }
    return !record->terminated && record->cells.count < rows->layout.width &&
           skip_cut_row(rows, error);
}

/* A file that stops within a time shows it only by a number that is far too small. */
static bool lost_digits(const hp_tt_rows *rows, uint32_t slot_before, int64_t time_before) {
    return !rows->csv.row.terminated && hp_tt_layout_ends_in_time(&rows->layout, &rows->csv) &&
           rows->row.slot == slot_before && time_before > UINT32_MAX &&
           rows->row.time < time_before / 5;
}

bool hp_tt_rows_next(hp_tt_rows *rows, hp_error *error) {
    uint32_t slot_before = rows->row.slot;
    int64_t time_before = rows->row.time;
    bool ok = true;
    while (ok && (ok = hp_csv_next(&rows->csv, error)) && !rows->csv.ended) {
        if (!hp_tt_layout_read(&rows->layout, &rows->csv, &rows->row, error))
            ok = pass_over(rows, error);
        else if (lost_digits(rows, slot_before, time_before))
            ok = skip_cut_row(rows, error);
        else if (rows->row.time == HP_NO_TIME)
            hp_tt_tally_add(&rows->timeless, rows->csv.line);
        else
            return true;
    }
    return ok && hp_tt_tally_warn(&rows->comments, rows->trace, "skipped a comment", error) &&
           hp_tt_tally_warn(&rows->timeless, rows->trace, "skipped a marker with no time", error);
}
