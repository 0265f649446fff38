/* The statistics of a log with zones. What each processor did in one launch is condensed into a
 * part. The parts are sorted by operation, so that only one operation is in memory at a time. */
#include "host/base/sorter.h"
#include "host/formats/tt_metal/reports.h"
#include "host/formats/tt_metal/summary.h"

enum {
    SORT_BYTES = 2 << 20
};

enum {
    OP_TO_OP,
    FIRST_TO_LAST_START,
    PER_CORE,
    FIRMWARE,
    KERNEL,
    FROM_DATA_MOVEMENT,
    BY_PROCESSOR, /* one for each hp_tt_processor */
    WAIT_FRONT = BY_PROCESSOR + HP_TT_OTHER_PROCESSOR,
    RESERVE_BACK,
    ANALYSES,
};

static const char *const names[ANALYSES] = {
    "op2op",
    "device_kernel_first_to_last_start",
    "device_kernel_duration_per_core",
    "device_fw_duration",
    "device_kernel_duration",
    "device_kernel_duration_dm_start",
    "device_brisc_kernel_duration",
    "device_ncrisc_kernel_duration",
    "device_trisc0_kernel_duration",
    "device_trisc1_kernel_duration",
    "device_trisc2_kernel_duration",
    "device_erisc_kernel_duration",
    "device_compute_cb_wait_front",
    "device_compute_cb_reserve_back",
};

/* The times of some markers. It takes two to make a duration. */
typedef struct {
    int64_t first;
    int64_t last;
    uint64_t count;
} extent;

typedef struct {
    extent firmware;
    extent kernel;
    extent kernel_starts;
    uint64_t waited; /* the cycles of the processor's circular-buffer zone */
    uint32_t lane;
    bool has_waited;
    bool opens; /* it begins with the start of a launch */
} part;

typedef struct {
    part part;
    hp_sort_key key;
    bool is_open;
    bool in_firmware;
    uint64_t opened_in; /* the last operation in which a part of it opened a launch */
} lane_state;

typedef struct {
    int64_t kernel_end;
    bool has_ended;
    hp_tt_durations gaps;
    extent kernel; /* in the current operation */
} core_state;

typedef struct {
    const hp_tt_log *log;
    lane_state *lanes;
    core_state *cores;
    hp_tt_summary (*summaries)[ANALYSES]; /* by chip */
    hp_sorter *parts;

    uint64_t operation; /* the current one, from 1 */
    hp_sort_key key;
    extent extents[ANALYSES]; /* for the last two, `last` is a sum */
    HP_VEC(uint32_t) busy_cores;
    hp_tt_durations scratch;
} study;

static void merge(extent *into, extent other) {
    if (other.count == 0)
        return;
    if (into->count == 0 || other.first < into->first)
        into->first = other.first;
    if (into->count == 0 || other.last > into->last)
        into->last = other.last;
    into->count += other.count;
}

static uint64_t length_of(extent times) {
    return (uint64_t)(times.last - times.first);
}

static uint64_t add_cycles(uint64_t sum, uint64_t cycles) {
    return sum + cycles < INT64_MAX ? sum + cycles : INT64_MAX;
}

static bool follow_gaps(core_state *core, hp_tt_processor processor, const hp_tt_marker *marker) {
    if (marker->is.type == HP_TT_END) {
        core->kernel_end = marker->time;
        core->has_ended = true;
        return true;
    }
    if (!core->has_ended || (processor != HP_TT_BRISC && processor != HP_TT_NCRISC))
        return true;
    core->has_ended = false;
    return hp_vec_push(&core->gaps, (uint64_t)(marker->time - core->kernel_end));
}

static bool close_part(study *all, lane_state *lane, hp_error *error) {
    if (!lane->is_open)
        return true;
    lane->is_open = lane->in_firmware = false;
    part *kept = hp_sorter_add(all->parts, lane->key, sizeof *kept, error);
    if (kept)
        *kept = lane->part;
    return kept != NULL;
}

static bool is_same_operation(const hp_sort_key *a, const hp_sort_key *b) {
    return a->parts[0] == b->parts[0] && a->parts[1] == b->parts[1];
}

static bool add_to_part(study *all, uint32_t chip, const hp_tt_marker *marker, hp_error *error) {
    lane_state *lane = &all->lanes[marker->lane];
    hp_tt_operation operation = marker->is.operation;
    hp_sort_key key = {{(int64_t)hp_map_pair(chip, operation.run),
                        (int64_t)hp_map_pair(operation.trace, operation.counter), marker->time}};
    bool starts = marker->is.type == HP_TT_START;
    bool opens = starts && (marker->is.role == HP_TT_FIRMWARE || !lane->in_firmware);
    if (opens || !lane->is_open || !is_same_operation(&key, &lane->key)) {
        if (!close_part(all, lane, error))
            return false;
        *lane = (lane_state){{.lane = marker->lane, .opens = opens}, key, .is_open = true};
    }
    extent instant = {marker->time, marker->time, 1};
    if (marker->is.type == HP_TT_TOTAL) {
        lane->part.waited = add_cycles(lane->part.waited, (uint64_t)marker->is.data);
        lane->part.has_waited = true;
    } else if (marker->is.role == HP_TT_FIRMWARE) {
        merge(&lane->part.firmware, instant);
        lane->in_firmware = starts;
    } else {
        merge(&lane->part.kernel, instant);
        if (starts)
            merge(&lane->part.kernel_starts, instant);
    }
    return true;
}

static bool is_analysed(const hp_tt_marker *marker, hp_tt_processor processor) {
    if (marker->is.type == HP_TT_TOTAL)
        return (marker->is.role == HP_TT_WAIT_FRONT && processor == HP_TT_TRISC_0) ||
               (marker->is.role == HP_TT_RESERVE_BACK && processor == HP_TT_TRISC_2);
    return marker->is.role == HP_TT_FIRMWARE || marker->is.role == HP_TT_KERNEL;
}

static bool take_marker(void *context, const hp_tt_marker *marker, hp_error *error) {
    study *all = context;
    const hp_tt_lane *lane = &all->log->lanes.items[marker->lane];
    if (!is_analysed(marker, lane->processor))
        return true;
    if (marker->is.role == HP_TT_KERNEL &&
        !follow_gaps(&all->cores[lane->core], lane->processor, marker))
        return hp_fail_memory(error);
    return (marker->is.operation.run == 0 && all->log->has_operations) ||
           add_to_part(all, all->log->cores.items[lane->core].chip, marker, error);
}

static bool add_cores(study *all, hp_tt_summary *summary) {
    all->scratch.count = 0;
    for (size_t i = 0; i < all->busy_cores.count; i++) {
        extent *kernel = &all->cores[all->busy_cores.items[i]].kernel;
        if (kernel->count > 1 && !hp_vec_push(&all->scratch, length_of(*kernel)))
            return false;
        *kernel = (extent){0};
    }
    all->busy_cores.count = 0;
    return hp_tt_summary_add(summary, all->scratch.items, all->scratch.count);
}

static bool close_operation(study *all) {
    hp_tt_summary *summaries = all->summaries[all->key.parts[0] >> 32];
    extent *moving = &all->extents[FROM_DATA_MOVEMENT];
    int64_t last_kernel = all->extents[KERNEL].last;
    if (moving->count > 0 && last_kernel > moving->last)
        merge(moving, (extent){last_kernel, last_kernel, 1});
    for (size_t i = 0; i < ANALYSES; i++) {
        uint64_t duration = length_of(all->extents[i]);
        if (all->extents[i].count > 1 && !hp_tt_summary_add(&summaries[i], &duration, 1))
            return false;
        all->extents[i] = (extent){0};
    }
    all->operation++;
    return add_cores(all, &summaries[PER_CORE]);
}

static bool add_part(study *all, const part *added) {
    const hp_tt_lane *lane = &all->log->lanes.items[added->lane];
    hp_tt_processor processor = lane->processor;
    merge(&all->extents[FIRST_TO_LAST_START], added->kernel_starts);
    merge(&all->extents[FIRMWARE], added->firmware);
    merge(&all->extents[KERNEL], added->kernel);
    if (processor == HP_TT_BRISC || processor == HP_TT_NCRISC || processor == HP_TT_ERISC)
        merge(&all->extents[FROM_DATA_MOVEMENT], added->kernel);
    if (processor != HP_TT_OTHER_PROCESSOR)
        merge(&all->extents[BY_PROCESSOR + processor], added->kernel);
    if (added->has_waited) {
        extent *sum = &all->extents[processor == HP_TT_TRISC_0 ? WAIT_FRONT : RESERVE_BACK];
        *sum = (extent){0, (int64_t)add_cycles(length_of(*sum), added->waited), 2};
    }
    extent *on_core = &all->cores[lane->core].kernel;
    bool is_new = on_core->count == 0 && added->kernel.count > 0;
    merge(on_core, added->kernel);
    return !is_new || hp_vec_push(&all->busy_cores, lane->core);
}

/* A processor that starts twice under one id has begun another operation. So launches with no id,
 * and logs of several runs, are not taken for one long operation. */
static bool take_part(void *context, const hp_sort_key *key, const void *record, hp_error *error) {
    study *all = context;
    const part *next = record;
    lane_state *lane = &all->lanes[next->lane];
    bool repeats = next->opens && lane->opened_in == all->operation;
    if ((repeats || !is_same_operation(key, &all->key)) && !close_operation(all))
        return hp_fail_memory(error);
    all->key = *key;
    if (next->opens)
        lane->opened_in = all->operation;
    return add_part(all, next) || hp_fail_memory(error);
}

static bool measure(study *all, hp_error *error) {
    const hp_tt_log *log = all->log;
    bool ok = hp_tt_log_scan(log, take_marker, all, error);
    for (size_t i = 0; ok && i < log->lanes.count; i++)
        ok = close_part(all, &all->lanes[i], error);
    if (!ok || !hp_sorter_scan(all->parts, take_part, all, error))
        return false;
    ok = close_operation(all);
    for (size_t i = 0; ok && i < log->cores.count; i++)
        ok = hp_tt_summary_add(&all->summaries[log->cores.items[i].chip][OP_TO_OP],
                               all->cores[i].gaps.items, all->cores[i].gaps.count);
    return ok || hp_fail_memory(error);
}

static void free_study(study *all) {
    for (size_t i = 0; all->cores && i < all->log->cores.count; i++)
        hp_vec_free(&all->cores[i].gaps);
    for (size_t chip = 0; all->summaries && chip < all->log->chips.count; chip++)
        for (size_t i = 0; i < ANALYSES; i++)
            hp_tt_summary_free(&all->summaries[chip][i]);
    free(all->lanes);
    free(all->cores);
    free(all->summaries);
    hp_sorter_free(all->parts);
    hp_vec_free(&all->busy_cores);
    hp_vec_free(&all->scratch);
}

bool hp_tt_write_operation_stats(const hp_tt_log *log, hp_output *output, hp_error *error) {
    study all = {
        .log = log,
        .lanes = calloc(log->lanes.count + 1, sizeof *all.lanes),
        .cores = calloc(log->cores.count + 1, sizeof *all.cores),
        .summaries = calloc(log->chips.count + 1, sizeof *all.summaries),
        .parts = hp_sorter_create(SORT_BYTES, error),
        .operation = 1,
    };
    bool ok = ((all.lanes && all.cores && all.summaries && all.parts) || hp_fail_memory(error)) &&
              measure(&all, error);
    for (uint32_t chip = HP_NONE; ok && (chip = hp_tt_log_next_chip(log, chip)) != HP_NONE;)
        for (size_t i = 0; i < ANALYSES; i++)
            hp_tt_summary_write(&all.summaries[chip][i], names[i], true, output);
    free_study(&all);
    return ok;
}
