/* Nsight Systems' cuda_gpu_trace report: one row per kernel, copy or memset. */
#include "host/formats/gpu_table.h"
#include "host/formats/readers.h"

enum {
    TIME_UNITS = 4, /* from nanoseconds up, each a thousand of the one before */
};

enum {
    START,
    DURATION = START + TIME_UNITS,
    GRID = DURATION + TIME_UNITS,
    NAME = GRID + HP_GPU_SIZES,
    DEVICE,
    STREAM,
};

static const hp_sheet_field fields[] = {
    [START] = {{"Start (ns)", "Start (nsec)"}, HP_COLUMN_OWN_NUMBER},
    {{"Start (us)", "Start (usec)", "Start (\u03BCs)"}, HP_COLUMN_OWN_NUMBER},
    {{"Start (ms)", "Start (msec)"}, HP_COLUMN_OWN_NUMBER},
    {{"Start (s)", "Start (sec)"}, HP_COLUMN_OWN_NUMBER},
    [DURATION] = {{"Duration (ns)", "Duration (nsec)"}, HP_COLUMN_OWN_NUMBER},
    {{"Duration (us)", "Duration (usec)", "Duration (\u03BCs)"}, HP_COLUMN_OWN_NUMBER},
    {{"Duration (ms)", "Duration (msec)"}, HP_COLUMN_OWN_NUMBER},
    {{"Duration (s)", "Duration (sec)"}, HP_COLUMN_OWN_NUMBER},
    [GRID] = {{"GrdX"}, HP_COLUMN_OWN_NUMBER},
    {{"GrdY"}, HP_COLUMN_OWN_NUMBER},
    {{"GrdZ"}, HP_COLUMN_OWN_NUMBER},
    {{"BlkX"}, HP_COLUMN_OWN_NUMBER},
    {{"BlkY"}, HP_COLUMN_OWN_NUMBER},
    {{"BlkZ"}, HP_COLUMN_OWN_NUMBER},
    [NAME] = {{"Name"}, HP_COLUMN_OWN_TEXT},
    [DEVICE] = {{"Device"}, HP_COLUMN_OWN_TEXT},
    [STREAM] = {{"Strm"}, HP_COLUMN_LABEL},
    {{"Reg/Trd"}, HP_COLUMN_NUMBER},
    {{"StcSMem (MB)", "StcSMem (B)", "StcSMem"}, HP_COLUMN_NUMBER},
    {{"DymSMem (MB)", "DymSMem (B)", "DymSMem"}, HP_COLUMN_NUMBER},
    {{"CorrId"}, HP_COLUMN_LABEL},
    {{"Ctx"}, HP_COLUMN_LABEL},
    {{"GreenCtx"}, HP_COLUMN_LABEL},
    {{"SrcMemKd"}, HP_COLUMN_LABEL},
    {{"DstMemKd"}, HP_COLUMN_LABEL},
};

static bool is_header(const hp_csv_record *record) {
    if (!hp_sheet_header_has(record, &fields[GRID]) || !hp_sheet_header_has(record, &fields[NAME]))
        return false;
    for (size_t unit = 0; unit < TIME_UNITS; unit++)
        if (hp_sheet_header_has(record, &fields[DURATION + unit]))
            return true;
    return false;
}

static const hp_sheet_format format = {is_header, fields, .field_count = HP_COUNT(fields)};

static bool recognizes(const uint8_t *head, size_t size) {
    return hp_csv_recognize(head, size, is_header);
}

static bool open_table(hp_trace *trace, hp_error *error) {
    return hp_gpu_table_open(trace, sizeof(hp_gpu_table), &format, error);
}

/* Which of the time's columns the file has. */
static int unit_of(const hp_gpu_table *table, size_t time) {
    int unit = TIME_UNITS - 1;
    while (unit > 0 && !hp_gpu_table_has(table, time + (size_t)unit))
        unit--;
    return unit;
}

static bool read_start(hp_gpu_table *table, hp_span *span, hp_error *error) {
    int unit = unit_of(table, START);
    hp_sheet_time start;
    if (!hp_sheet_read_time(&table->sheet, START + (size_t)unit, 3 * unit, &start, error))
        return false;
    if (hp_gpu_time_is_shortened(&start))
        return hp_sheet_note(&table->sheet, "dropped a start time that a spreadsheet has rounded",
                             error);
    if (start.ns != HP_NO_TIME) {
        span->start = start.ns;
        span->end = start.ns + span->duration;
    }
    return true;
}

static bool read_row(void *context, hp_error *error) {
    hp_gpu_table *table = context;
    hp_sheet *sheet = &table->sheet;
    if (hp_gpu_row_is_cut(table))
        return true;
    int unit = unit_of(table, DURATION);
    hp_sheet_time duration;
    if (!hp_sheet_read_duration(sheet, DURATION + (size_t)unit, 3 * unit, &duration, error))
        return false;
    if (duration.ns == HP_NO_TIME)
        return true;

    hp_span span;
    hp_gpu_geometry geometry;
    if (!hp_gpu_make_span(table, hp_sheet_cell(sheet, DEVICE), "stream",
                          hp_sheet_cell(sheet, STREAM), &span, error) ||
        !hp_gpu_read_geometry(table, GRID, &geometry, error))
        return false;
    span.kind = geometry.sizes[0] > 0 ? HP_SPAN_KERNEL : HP_SPAN_ZONE;
    span.duration = duration.ns;
    return hp_gpu_read_name(table, NAME, &span.name, error) && read_start(table, &span, error) &&
           hp_sheet_read_attributes(sheet, &span, error) &&
           hp_gpu_emit(table, span, &geometry, error);
}

static bool scan_table(hp_trace *trace, hp_error *error) {
    hp_gpu_table *table = trace->reader_state;
    return hp_sheet_scan(&table->sheet, read_row, table, error);
}

const hp_reader hp_nsys_trace_reader = {
    .name = "nsys",
    .summary = "nsys's cuda_gpu_trace CSV",
    .recognizes = recognizes,
    .open = open_table,
    .scan = scan_table,
    .close = hp_gpu_table_close,
};
