/* The statistics of a six-column log. Each analysis turns a core's markers into durations. */
#include "host/formats/tt_metal/reports.h"
#include "host/formats/tt_metal/summary.h"

enum {
    T0 = 0, /* the id of a marker that each processor is given at the log's first time */
    ANY = HP_TT_OTHER_PROCESSOR + 1,

    GRID_COLUMNS = 12,
    GRID_ROWS = 10,
    CELL_WIDTH = 17,
};

typedef enum {
    ADJACENT,  /* from each start to the end that comes next */
    SPAN,      /* from the first start to the last end */
    LAUNCH,    /* a span of each launch, which begins when BRISC's firmware does */
    CHIP_SPAN, /* a span of all cores together */
} method;

typedef struct {
    unsigned processor;
    uint32_t id;
} pattern;

/* The names are tt-metal's, and the last two start at any firmware start whatever they say. */
static const struct analysis {
    const char *name;
    method method;
    pattern start;
    pattern end;
} analyses[] = {
    {"T0 -> BRISC FW start", ADJACENT, {HP_TT_BRISC, T0}, {HP_TT_BRISC, 1}},
    {"TRISC0 kernel start -> TRISC0 kernel end", ADJACENT, {HP_TT_TRISC_0, 2}, {HP_TT_TRISC_0, 3}},
    {"TRISC1 kernel start -> TRISC1 kernel end", ADJACENT, {HP_TT_TRISC_1, 2}, {HP_TT_TRISC_1, 3}},
    {"TRISC2 kernel start -> TRISC2 kernel end", ADJACENT, {HP_TT_TRISC_2, 2}, {HP_TT_TRISC_2, 3}},
    {"BRISC kernel start -> BRISC kernel end", ADJACENT, {HP_TT_BRISC, 2}, {HP_TT_BRISC, 3}},
    {"NCRISC kernel start -> NCRISC kernel end", ADJACENT, {HP_TT_NCRISC, 2}, {HP_TT_NCRISC, 3}},
    {"ANY RISC FW start -> ANY RISC FW end", LAUNCH, {ANY, 1}, {ANY, 4}},
    {"ANY RISC FW end -> BRISC FW start", ADJACENT, {ANY, 4}, {HP_TT_BRISC, 1}},
    {"T0 -> ANY RISC FW end", SPAN, {HP_TT_BRISC, T0}, {ANY, 4}},
    {"BRISC FW start -> ANY RISC FW end", SPAN, {ANY, 1}, {ANY, 4}},
    {"T0 -> ANY CORE ANY RISC FW end", CHIP_SPAN, {ANY, 1}, {ANY, 4}},
};

/* One analysis of one core. A chip's first core holds that of the whole chip. */
typedef struct {
    int64_t start;
    int64_t end;
    bool has_start;
    bool has_end;
    hp_tt_durations durations;
} series;

typedef struct {
    const hp_tt_log *log;
    series (*by_core)[HP_COUNT(analyses)];
    uint32_t *first_cores; /* by chip */
} study;

static bool matches(pattern wanted, pattern marker) {
    return wanted.id == marker.id &&
           (wanted.processor == ANY || wanted.processor == marker.processor);
}

static bool release(series *held) {
    bool is_whole = held->has_end;
    held->has_start = held->has_end = false;
    return !is_whole || hp_vec_push(&held->durations, (uint64_t)(held->end - held->start));
}

static bool follow(series *held, const struct analysis *analysis, pattern marker, int64_t time) {
    if (held->has_start && matches(analysis->end, marker)) {
        held->end = time;
        held->has_end = true;
        return analysis->method != ADJACENT || release(held);
    }
    bool starts = matches(analysis->start, marker);
    if (analysis->method == LAUNCH)
        starts = starts && marker.processor == HP_TT_BRISC;
    else if (analysis->method != ADJACENT)
        starts = starts && !held->has_start;
    if (!starts)
        return true;
    bool ok = release(held);
    held->start = time;
    held->has_start = true;
    return ok;
}

static bool take_marker(void *context, const hp_tt_marker *marker, hp_error *error) {
    const study *all = context;
    if (marker->is.id > HP_TT_FIRMWARE_END)
        return true;
    const hp_tt_lane *lane = &all->log->lanes.items[marker->lane];
    uint32_t first_core = all->first_cores[all->log->cores.items[lane->core].chip];
    for (size_t i = 0; i < HP_COUNT(analyses); i++) {
        series *held = &all->by_core[analyses[i].method == CHIP_SPAN ? first_core : lane->core][i];
        if (!follow(held, &analyses[i], (pattern){lane->processor, marker->is.id}, marker->time))
            return hp_fail_memory(error);
    }
    return true;
}

static bool measure(study *all, hp_error *error) {
    const hp_tt_log *log = all->log;
    for (uint32_t core = (uint32_t)log->cores.count; core-- > 0;)
        all->first_cores[log->cores.items[core].chip] = core;
    for (uint32_t lane = 0; lane < log->lanes.count; lane++)
        if (!take_marker(all, &(hp_tt_marker){.time = log->first_time, .lane = lane, .is.id = T0},
                         error))
            return false;
    return hp_tt_log_scan(log, take_marker, all, error);
}

static void write_memory_row(hp_output *output, const char *margin, int first_bank) {
    hp_output_format(output, "%8s", margin);
    for (int x = 0; x < GRID_COLUMNS; x++) {
        if (x % 3 == 0)
            hp_output_format(output, "%*s%d", CELL_WIDTH - 1, "DRAM", first_bank + x / 3);
        else
            hp_output_format(output, "%*s", CELL_WIDTH, "---");
    }
    hp_output_char(output, '\n');
}

static void write_core_row(hp_output *output, int y, const hp_tt_durations *const *cells) {
    static const char *const neighbours[GRID_ROWS] = {[1] = "ARC", [3] = "PCI"};
    hp_output_format(output, "%2d|| %s", y, neighbours[y] ? neighbours[y] : "---");
    for (int x = 0; x < GRID_COLUMNS; x++) {
        if (cells[x] && cells[x]->count > 0)
            hp_tt_summary_write_cell(cells[x], CELL_WIDTH, output);
        else
            hp_output_format(output, "%*s", CELL_WIDTH, "X");
    }
    hp_output_char(output, '\n');
}

/* Grayskull's floor plan. */
static void write_grid(hp_output *output, const hp_tt_durations *cells[GRID_ROWS][GRID_COLUMNS]) {
    hp_output_format(output, "%8s", "");
    for (int x = 0; x < GRID_COLUMNS; x++)
        hp_output_format(output, "%*d", CELL_WIDTH, x);
    hp_output_format(output, "\n%8s", "");
    for (int i = 0; i < GRID_COLUMNS * CELL_WIDTH; i++)
        hp_output_char(output, '=');
    hp_output_char(output, '\n');
    write_memory_row(output, "", 0);
    for (int y = 0; y < GRID_ROWS; y++) {
        if (y == GRID_ROWS / 2)
            write_memory_row(output, "---", 4);
        write_core_row(output, y, cells[y]);
    }
    hp_output_text(output, "\n\n\n");
}

static bool write_analysis(const study *all, uint32_t chip, size_t analysis, hp_output *output) {
    const hp_tt_log *log = all->log;
    const hp_tt_durations *cells[GRID_ROWS][GRID_COLUMNS] = {0};
    hp_tt_summary summary = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < log->cores.count; i++) {
        const hp_tt_core *core = &log->cores.items[i];
        series *held = &all->by_core[i][analysis];
        if (core->chip != chip)
            continue;
        ok = release(held) &&
             hp_tt_summary_add(&summary, held->durations.items, held->durations.count);
        if (core->x < GRID_COLUMNS && core->y < GRID_ROWS)
            cells[core->y][core->x] = &held->durations;
    }
    if (ok && summary.count > 0) {
        hp_tt_summary_write(&summary, analyses[analysis].name, false, output);
        if (analyses[analysis].method != CHIP_SPAN && strcmp(log->title.arch, "grayskull") == 0)
            write_grid(output, cells);
    }
    hp_tt_summary_free(&summary);
    return ok;
}

bool hp_tt_write_core_stats(const hp_tt_log *log, hp_output *output, hp_error *error) {
    study all = {
        .log = log,
        .by_core = calloc(log->cores.count + 1, sizeof *all.by_core),
        .first_cores = calloc(log->chips.count + 1, sizeof *all.first_cores),
    };
    bool ok = ((all.by_core && all.first_cores) || hp_fail_memory(error)) && measure(&all, error);
    for (uint32_t chip = HP_NONE; ok && (chip = hp_tt_log_next_chip(log, chip)) != HP_NONE;)
        for (size_t i = 0; ok && i < HP_COUNT(analyses); i++)
            ok = write_analysis(&all, chip, i, output) || hp_fail_memory(error);
    for (size_t core = 0; all.by_core && core < log->cores.count; core++)
        for (size_t i = 0; i < HP_COUNT(analyses); i++)
            hp_vec_free(&all.by_core[core][i].durations);
    free(all.by_core);
    free(all.first_cores);
    return ok;
}
