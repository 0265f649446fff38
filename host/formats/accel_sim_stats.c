/* The stats.csv of Accel-Sim's tracer: one row per launch, with instruction counts and no times. */
#include <ctype.h>
#include <strings.h>

#include "host/formats/gpu_table.h"
#include "host/formats/readers.h"

enum {
    GRID,
    TRACE_FILE = GRID + HP_GPU_SIZES,
    NAME,
    INSTRUCTIONS,
};

static const hp_sheet_field fields[] = {
    [GRID] = {{"grid_dimX"}, HP_COLUMN_OWN_NUMBER},
    {{"grid_dimY"}, HP_COLUMN_OWN_NUMBER},
    {{"grid_dimZ"}, HP_COLUMN_OWN_NUMBER},
    {{"block_dimX"}, HP_COLUMN_OWN_NUMBER},
    {{"block_dimY"}, HP_COLUMN_OWN_NUMBER},
    {{"block_dimZ"}, HP_COLUMN_OWN_NUMBER},
    [TRACE_FILE] = {{"kernel id"}, HP_COLUMN_OWN_TEXT},
    [NAME] = {{"kernel mangled name"}, HP_COLUMN_OWN_TEXT},
    [INSTRUCTIONS] = {{"total_insts"}, HP_COLUMN_NUMBER},
    {{"total_reported_insts"}, HP_COLUMN_NUMBER},
    {{"#blocks"}, HP_COLUMN_NUMBER},
    {{"#threads"}, HP_COLUMN_NUMBER},
};

typedef struct {
    hp_gpu_table gpu;
    hp_text number_key;
    uint32_t last_lane;
    int64_t last_number;
} stats_table;

static bool is_header(const hp_csv_record *record) {
    return hp_sheet_header_has(record, &fields[TRACE_FILE]) &&
           hp_sheet_header_has(record, &fields[NAME]);
}

static const hp_sheet_format format = {is_header, fields, .field_count = HP_COUNT(fields)};

static bool recognizes(const uint8_t *head, size_t size) {
    return hp_csv_recognize(head, size, is_header);
}

static bool open_table(hp_trace *trace, hp_error *error) {
    if (!hp_gpu_table_open(trace, sizeof(stats_table), &format, error))
        return false;
    stats_table *table = trace->reader_state;
    table->number_key = hp_trace_intern(trace, HP_TRACE_NUMBER_KEY, error);
    return table->number_key != HP_NONE;
}

static bool take_word(hp_cell *cell, const char *word) {
    size_t size = strlen(word);
    if (cell->size < size || strncasecmp(cell->text, word, size) != 0)
        return false;
    *cell = (hp_cell){cell->text + size, cell->size - size};
    return true;
}

/* Splits kernel-12-ctx_0x2356c30.trace.xz, or the same with no context. */
static bool split_file_name(hp_cell name, int64_t *number, hp_cell *context) {
    const int64_t too_large = INT64_MAX / 10 - 1;
    (void)take_word(&name, "kernel-");
    *number = 0;
    for (; name.size > 0 && isdigit((uint8_t)name.text[0]) && *number < too_large; name.size--)
        *number = 10 * *number + (*name.text++ - '0');
    *context = (hp_cell){"", 0};
    if (take_word(&name, "-ctx_")) {
        const char *dot = memchr(name.text, '.', name.size);
        *context = (hp_cell){name.text, dot ? (size_t)(dot - name.text) : name.size};
        return *number > 0;
    }
    return *number > 0 && (name.size == 0 || name.text[0] == '.');
}

static bool check_launch(stats_table *table, const hp_span *span, int64_t number, hp_error *error) {
    hp_sheet *sheet = &table->gpu.sheet;
    bool in_order = span->lane != table->last_lane || number == table->last_number + 1;
    table->last_lane = span->lane;
    table->last_number = number;
    hp_number instructions;
    bool traced = !hp_sheet_number(sheet, INSTRUCTIONS, &instructions) || instructions.digits > 0;
    return (in_order ||
            hp_sheet_note(sheet,
                          "a trace's number does not follow the one before, so a launch's "
                          "position in the file is not its number",
                          error)) &&
           (traced ||
            hp_sheet_note(sheet, "a launch has no instructions; it was not traced", error));
}

static bool read_row(void *context, hp_error *error) {
    stats_table *table = context;
    hp_gpu_table *gpu = &table->gpu;
    hp_sheet *sheet = &gpu->sheet;
    if (hp_gpu_row_is_cut(gpu))
        return true;
    int64_t number = 0;
    hp_cell cuda_context;
    if (!split_file_name(hp_sheet_cell(sheet, TRACE_FILE), &number, &cuda_context))
        return hp_sheet_fail(sheet, TRACE_FILE, "a trace's name such as kernel-1.trace", error);
    hp_attribute label = {
        .key = table->number_key, .type = HP_VALUE_INTEGER, .is_label = true, .integer = number};
    hp_span span;
    hp_gpu_geometry geometry;
    return hp_gpu_make_span(gpu, hp_cell_of(""), "context", cuda_context, &span, error) &&
           hp_gpu_read_name(gpu, NAME, &span.name, error) &&
           hp_gpu_read_geometry(gpu, GRID, &geometry, error) &&
           check_launch(table, &span, number, error) &&
           hp_sheet_read_attributes(sheet, &span, error) &&
           (hp_vec_push(&gpu->attributes, label) || hp_fail_memory(error)) &&
           hp_gpu_emit(gpu, span, &geometry, error);
}

static bool scan_table(hp_trace *trace, hp_error *error) {
    stats_table *table = trace->reader_state;
    table->last_lane = 0;
    table->last_number = 0;
    return hp_sheet_scan(&table->gpu.sheet, read_row, table, error);
}

const hp_reader hp_accel_sim_stats_reader = {
    .name = "accel-sim",
    .summary = "Accel-Sim's stats.csv",
    .recognizes = recognizes,
    .open = open_table,
    .scan = scan_table,
    .close = hp_gpu_table_close,
};
