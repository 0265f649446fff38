/* rocprof's results and rocprofv3's kernel trace: one row per launch, and a column per counter. */
#include <inttypes.h>

#include "host/formats/gpu_table.h"
#include "host/formats/readers.h"

enum {
    GRID,
    NAME = GRID + HP_GPU_SIZES,
    BEGIN,
    END,
    DURATION,
    DEVICE,
    QUEUE,
    COUNTER_NAME,
};

static const hp_sheet_field fields[] = {
    [GRID] = {{"grd", "Grid_Size", "Grid_Size_X"}, HP_COLUMN_OWN_NUMBER},
    {{"Grid_Size_Y"}, HP_COLUMN_OWN_NUMBER},
    {{"Grid_Size_Z"}, HP_COLUMN_OWN_NUMBER},
    {{"wgr", "Workgroup_Size", "Workgroup_Size_X"}, HP_COLUMN_OWN_NUMBER},
    {{"Workgroup_Size_Y"}, HP_COLUMN_OWN_NUMBER},
    {{"Workgroup_Size_Z"}, HP_COLUMN_OWN_NUMBER},
    [NAME] = {{"KernelName"}, HP_COLUMN_OWN_TEXT},
    [BEGIN] = {{"BeginNs", "Start_Timestamp"}, HP_COLUMN_OWN_NUMBER},
    [END] = {{"EndNs", "End_Timestamp"}, HP_COLUMN_OWN_NUMBER},
    [DURATION] = {{"DurationNs"}, HP_COLUMN_OWN_NUMBER},
    [DEVICE] = {{"gpu-id", "Agent_Id"}, HP_COLUMN_LABEL},
    [QUEUE] = {{"queue-id"}, HP_COLUMN_LABEL},
    [COUNTER_NAME] = {{"Counter_Name"}, HP_COLUMN_OWN_TEXT},
    {{"Index"}, HP_COLUMN_LABEL},
    {{"Dispatch_Id"}, HP_COLUMN_LABEL},
    {{"Kernel_Id"}, HP_COLUMN_LABEL},
    {{"Correlation_Id"}, HP_COLUMN_LABEL},
    {{"Stream_Id"}, HP_COLUMN_LABEL},
    {{"queue-index"}, HP_COLUMN_LABEL},
    {{"pid", "Process_Id"}, HP_COLUMN_LABEL},
    {{"tid", "Thread_Id"}, HP_COLUMN_LABEL},
    /* These two are on the host's clock, which need not be that of the begin and the end. */
    {{"DispatchNs"}, HP_COLUMN_LABEL},
    {{"CompleteNs"}, HP_COLUMN_LABEL},
    /* Addresses, and the word KERNEL_DISPATCH. */
    {{"sig"}, HP_COLUMN_OWN_TEXT},
    {{"obj"}, HP_COLUMN_OWN_TEXT},
    {{"Kind"}, HP_COLUMN_OWN_TEXT},
};

static bool is_header(const hp_csv_record *record) {
    return hp_sheet_header_has(record, &fields[NAME]) &&
           (hp_sheet_header_has(record, &fields[GRID + HP_GPU_AXES]) ||
            (hp_sheet_header_has(record, &fields[BEGIN]) &&
             hp_sheet_header_has(record, &fields[END])));
}

static const hp_sheet_format format = {is_header, fields, .field_count = HP_COUNT(fields)};

static bool recognizes(const uint8_t *head, size_t size) {
    return hp_csv_recognize(head, size, is_header);
}

static bool open_table(hp_trace *trace, hp_error *error) {
    if (!hp_gpu_table_open(trace, sizeof(hp_gpu_table), &format, error))
        return false;
    const hp_gpu_table *table = trace->reader_state;
    return !hp_gpu_table_has(table, COUNTER_NAME) ||
           hp_fail(error,
                   "%s:%" PRIu64 ": this table has a row for each counter, and hilprof needs one "
                   "for each launch; give it kernel_trace.csv, or pmc_perf.csv for counters",
                   hp_trace_path(trace), table->sheet.csv.header_line);
}

static bool read_stamp(const hp_sheet *sheet, size_t field, int64_t *ns, hp_error *error) {
    hp_sheet_time time;
    if (!hp_sheet_read_time(sheet, field, 0, &time, error))
        return false;
    *ns = time.ns;
    return !hp_gpu_time_is_shortened(&time) ||
           hp_sheet_fail(sheet, field,
                         "all of its digits; a spreadsheet has rounded it, so use the profiler's "
                         "own file",
                         error);
}

static bool read_times(hp_gpu_table *table, hp_span *span, hp_error *error) {
    hp_sheet *sheet = &table->sheet;
    int64_t begin = 0;
    int64_t end = 0;
    if (!read_stamp(sheet, BEGIN, &begin, error) || !read_stamp(sheet, END, &end, error))
        return false;
    if (begin == HP_NO_TIME || end == HP_NO_TIME) {
        if (!hp_gpu_read_count(table, DURATION, HP_NO_TIME, &span->duration, error))
            return false;
        return span->duration != HP_NO_TIME ||
               hp_sheet_note(sheet, "a launch has no duration", error);
    }
    if (end < begin)
        return hp_sheet_fail(sheet, END, "a time that is not before the launch's start", error);
    span->start = begin;
    span->end = end;
    span->duration = end - begin;
    return true;
}

/* AMD's tools give the grid in threads. */
static void count_blocks(hp_gpu_geometry *geometry) {
    for (size_t axis = 0; axis < HP_GPU_AXES; axis++) {
        int64_t *grid = &geometry->sizes[axis];
        int64_t block = geometry->sizes[HP_GPU_AXES + axis];
        if (block > 0)
            *grid = *grid / block + (*grid % block != 0);
    }
}

static bool read_row(void *context, hp_error *error) {
    hp_gpu_table *table = context;
    hp_sheet *sheet = &table->sheet;
    if (hp_gpu_row_is_cut(table))
        return true;
    hp_span span;
    hp_gpu_geometry geometry;
    if (!hp_gpu_make_span(table, hp_sheet_cell(sheet, DEVICE), "queue", hp_sheet_cell(sheet, QUEUE),
                          &span, error) ||
        !hp_gpu_read_name(table, NAME, &span.name, error) ||
        !hp_gpu_read_geometry(table, GRID, &geometry, error))
        return false;
    count_blocks(&geometry);
    return read_times(table, &span, error) && hp_sheet_read_attributes(sheet, &span, error) &&
           hp_gpu_emit(table, span, &geometry, error);
}

static bool scan_table(hp_trace *trace, hp_error *error) {
    hp_gpu_table *table = trace->reader_state;
    return hp_sheet_scan(&table->sheet, read_row, table, error);
}

const hp_reader hp_rocprof_reader = {
    .name = "rocprof",
    .summary = "rocprof's CSV",
    .recognizes = recognizes,
    .open = open_table,
    .scan = scan_table,
    .close = hp_gpu_table_close,
};
