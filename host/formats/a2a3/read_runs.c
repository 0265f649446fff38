/* Kernel runs: objects in microseconds up to generation E, and from F on two tables in ticks. */
#include "host/formats/a2a3/draft.h"

enum {
    /* Three times that are each rounded to a nanosecond may disagree by this much. */
    ROUNDING_NS = 2
};

struct hp_a2a3_handoff {
    uint32_t core;
    uint32_t token;
    int64_t dispatch;
    int64_t finish;
};

static hp_a2a3_core *read_core(hp_a2a3_draft *draft, const hp_json *value, const char *key,
                               hp_span *run, hp_error *error) {
    if (!hp_a2a3_read_number(value, key, 0, HP_A2A3_MAX_NUMBER, &run->lane, error))
        return NULL;
    hp_a2a3_core *core = hp_a2a3_find_core(draft, run->lane, error);
    if (core)
        core->has_runs = true;
    return core;
}

static bool read_core_type(hp_a2a3_core *core, const hp_json *record, hp_error *error) {
    int is_vector = 0;
    if (!hp_json_choice(record, "core_type", hp_a2a3_core_types, &is_vector, error))
        return false;
    if (core->known && core->is_vector != is_vector)
        return hp_json_fail(record, error, "an earlier record gives this core another core_type");
    core->known = true;
    core->is_vector = is_vector;
    return true;
}

static bool read_optional_time(const hp_json *record, const char *key, int64_t *ns,
                               hp_error *error) {
    return !hp_json_get(record, key) || hp_a2a3_read_microseconds(record, key, ns, error);
}

static bool read_other_times(hp_a2a3_draft *draft, const hp_json *record, hp_span *run,
                             hp_error *error) {
    int64_t duration = HP_NO_TIME;
    if (!read_optional_time(record, "duration_us", &duration, error) ||
        !read_optional_time(record, "dispatch_time_us", &run->dispatch, error) ||
        !read_optional_time(record, "finish_time_us", &run->finish, error))
        return false;
    int64_t length = run->end - run->start;
    if (duration != HP_NO_TIME &&
        (duration < length - ROUNDING_NS || duration > length + ROUNDING_NS))
        draft->odd_durations++;
    /* Level 1 writes both as 0. Beside a finish, 0 is a real dispatch: the file's earliest time. */
    if (run->finish == 0) {
        run->finish = HP_NO_TIME;
        run->dispatch = run->dispatch == 0 ? HP_NO_TIME : run->dispatch;
    }
    return true;
}

static bool read_fanout(hp_a2a3_draft *draft, const hp_json *record, uint64_t task,
                        hp_error *error) {
    const hp_json *fanout = hp_json_get(record, "fanout");
    if (!fanout)
        return true;
    if (!hp_json_array(fanout, NULL, &fanout, error))
        return false;
    for (const hp_json *successor = fanout->first; successor; successor = successor->next) {
        hp_trace_edge edge = {.from = task};
        if (!hp_a2a3_read_task_id(successor, NULL, &edge.to, error))
            return false;
        if (!hp_vec_push(&draft->store->edges, edge))
            return hp_fail_memory(error);
    }
    return true;
}

bool hp_a2a3_visit_task_object(void *context, const hp_json *record, hp_error *error) {
    hp_a2a3_draft *draft = context;
    if (record->index == 0 && hp_json_get(record, "scope") && !hp_json_get(record, "core_id"))
        return hp_fail(error,
                       "%s: this is a deps.json, which has no times; name the capture "
                       "beside it, or their folder",
                       hp_trace_path(draft->trace));
    hp_span run = hp_span_make(HP_SPAN_KERNEL, 0, HP_A2A3_DEVICE_CLOCK, 0);
    hp_a2a3_core *core = read_core(draft, record, "core_id", &run, error);
    return core && read_core_type(core, record, error) &&
           hp_a2a3_read_task_id(record, "task_id", &run.task, error) &&
           hp_a2a3_read_number(record, "func_id", -1, INT32_MAX, &run.func, error) &&
           hp_a2a3_read_interval(draft, record, &run, error) &&
           read_other_times(draft, record, &run, error) &&
           read_fanout(draft, record, run.task, error) &&
           hp_a2a3_add_span(draft, record, &run, error);
}

/* Spreads a row of `least` to `most` columns over `cells`. */
static bool split_row(const hp_json *row, size_t least, size_t most, const hp_json **cells,
                      hp_error *error) {
    if (!hp_json_array(row, NULL, &row, error))
        return false;
    size_t count = 0;
    for (const hp_json *cell = row->first; cell && count < most; cell = cell->next)
        cells[count++] = cell;
    if (count < least || row->size > most)
        return hp_json_fail(
            row, error, "unknown layout: a row of %zu columns, where generation G has %zu%s",
            row->size, most, row->size > most ? "; the layout of September 2026 is not read" : "");

    return true;
}

static bool read_ticks(const hp_json *cell, int64_t *ticks, hp_error *error) {
    return hp_json_integer(cell, NULL, 0, HP_A2A3_MAX_TIME, ticks, error) &&
           /* A tool that holds numbers as doubles, such as jq 1.6, writes 8.99086008593340e+16. */
           (*ticks < INT64_C(1) << 53 || !strpbrk(cell->text, "eE") ||
            hp_json_fail_expected(cell, "all its digits; a tool has rounded it", error));
}

bool hp_a2a3_visit_core_row(void *context, const hp_json *row, hp_error *error) {
    hp_a2a3_draft *draft = context;
    const hp_json *cells[6] = {0};
    hp_attribute receive = {.key = draft->words.receive, .is_label = true};
    hp_span run = hp_span_make(HP_SPAN_KERNEL, 0, HP_A2A3_DEVICE_CLOCK, 0);
    draft->has_ticks = true;
    if (!split_row(row, 5, HP_COUNT(cells), cells, error) ||
        !read_core(draft, cells[0], NULL, &run, error) ||
        !hp_a2a3_read_task_id(cells[1], NULL, &run.task, error) ||
        !hp_a2a3_read_number(cells[2], NULL, 0, UINT32_MAX, &run.token, error) ||
        !read_ticks(cells[3], &run.start, error) || !read_ticks(cells[4], &run.end, error) ||
        (cells[5] && !read_ticks(cells[5], &receive.integer, error)))
        return false;
    run.attributes = &receive;
    run.attribute_count = receive.integer > 0;
    return hp_a2a3_add_span(draft, row, &run, error);
}

bool hp_a2a3_visit_scheduler_row(void *context, const hp_json *row, hp_error *error) {
    hp_a2a3_draft *draft = context;
    const hp_json *cells[4] = {0};
    struct hp_a2a3_handoff handoff;
    draft->has_ticks = true;
    return split_row(row, HP_COUNT(cells), HP_COUNT(cells), cells, error) &&
           hp_a2a3_read_number(cells[0], NULL, 0, HP_A2A3_MAX_NUMBER, &handoff.core, error) &&
           hp_a2a3_read_number(cells[1], NULL, 0, UINT32_MAX, &handoff.token, error) &&
           read_ticks(cells[2], &handoff.dispatch, error) &&
           read_ticks(cells[3], &handoff.finish, error) &&
           (hp_vec_push(&draft->handoffs, handoff) || hp_fail_memory(error));
}

/* Runs that share a core and a token, as after a restart, are taken in the file's order. */
typedef struct {
    hp_map first_rows;
    HP_VEC(uint32_t) next_rows;
} run_index;

static bool index_runs(const hp_a2a3_draft *draft, run_index *index) {
    if (!hp_vec_resize(&index->next_rows, draft->run_count))
        return false;
    for (size_t row = draft->run_count; row-- > 0;) {
        uint64_t key = hp_map_pair(hp_a2a3_run(draft, row)->lane, hp_a2a3_run(draft, row)->token);
        index->next_rows.items[row] = hp_map_get(&index->first_rows, key);
        if (!hp_map_put(&index->first_rows, key, (uint32_t)row))
            return false;
    }
    return true;
}

static uint32_t take_row(run_index *index, uint64_t key) {
    uint32_t row = hp_map_get(&index->first_rows, key);
    if (row >= index->next_rows.count)
        return HP_NONE;
    if (index->next_rows.items[row] == HP_NONE)
        hp_map_remove(&index->first_rows, key);
    else
        (void)hp_map_put(&index->first_rows, key, index->next_rows.items[row]);
    return row;
}

/* The chip has one clock, so these are damaged or joined wrongly. A trace that hilprof exported may
 * have had several. */
static size_t count_disordered(const hp_a2a3_draft *draft) {
    size_t count = 0;
    for (size_t row = 0; !draft->notes && row < draft->run_count; row++) {
        const hp_span *run = hp_a2a3_run(draft, row);
        count += !run->cut && ((run->dispatch != HP_NO_TIME && run->dispatch > run->start) ||
                               (run->finish != HP_NO_TIME && run->finish < run->end));
    }
    return count;
}

bool hp_a2a3_join_runs(hp_a2a3_draft *draft, hp_error *error) {
    run_index index = {0};
    bool ok = draft->handoffs.count == 0 || index_runs(draft, &index) || hp_fail_memory(error);
    size_t joined = 0;
    for (size_t i = 0; ok && i < draft->handoffs.count; i++) {
        const struct hp_a2a3_handoff *handoff = &draft->handoffs.items[i];
        uint32_t row = take_row(&index, hp_map_pair(handoff->core, handoff->token));
        if (row == HP_NONE)
            continue;
        joined++;
        bool no_dispatch = draft->notes ? handoff->dispatch == 0
                                        : hp_a2a3_is_unstamped(handoff->dispatch, handoff->finish);
        hp_a2a3_run(draft, row)->dispatch = no_dispatch ? HP_NO_TIME : handoff->dispatch;
        hp_a2a3_run(draft, row)->finish = handoff->finish == 0 ? HP_NO_TIME : handoff->finish;
    }
    hp_map_free(&index.first_rows);
    hp_vec_free(&index.next_rows);
    size_t runs_lost = draft->handoffs.count - joined;
    size_t handoffs_lost = joined > 0 && !draft->notes ? draft->run_count - joined : 0;
    draft->trace->lost_events += runs_lost + handoffs_lost + draft->blank_records;
    draft->trace->lost_at_least = draft->trace->lost_events > 0;
    return ok &&
           hp_a2a3_warn_count(draft, runs_lost,
                              "rows of aicpu_tasks have no kernel run and are left out", error) &&
           hp_a2a3_warn_count(draft, handoffs_lost,
                              "kernel runs have no row in aicpu_tasks, so no dispatch or finish",
                              error) &&
           hp_a2a3_warn_count(draft, count_disordered(draft),
                              "kernel runs start before their dispatch or end after their finish, "
                              "so their head or tail is negative",
                              error) &&
           hp_a2a3_warn_count(draft, draft->blank_records,
                              "records whose times are all 0 are left out", error) &&
           hp_a2a3_warn_count(draft, draft->odd_durations,
                              "records have a duration_us that is not their end less their start, "
                              "which is what counts",
                              error);
}
