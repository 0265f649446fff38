#include "host/formats/a2a3/draft.h"

#include <inttypes.h>

bool hp_a2a3_read_task_id(const hp_json *value, const char *key, uint64_t *task, hp_error *error) {
    const hp_json *id = key ? hp_json_get(value, key) : value;
    *task = HP_TRACE_NO_TASK;
    return (id && strcmp(id->text, "-1") == 0) || hp_json_unsigned(value, key, task, error);
}

bool hp_a2a3_read_number(const hp_json *value, const char *key, int64_t min, int64_t max,
                         uint32_t *number, hp_error *error) {
    int64_t whole = 0;
    bool ok = hp_json_integer(value, key, min, max, &whole, error);
    *number = (uint32_t)whole;
    return ok;
}

bool hp_a2a3_read_microseconds(const hp_json *value, const char *key, int64_t *ns,
                               hp_error *error) {
    return hp_json_scaled(value, key, 3, ns, error) &&
           (llabs(*ns) <= HP_A2A3_MAX_TIME ||
            hp_json_fail_expected(hp_json_get(value, key), "a time in microseconds", error));
}

bool hp_a2a3_read_text(hp_a2a3_draft *draft, const hp_json *value, const char *key, hp_text *text,
                       hp_error *error) {
    const char *read = NULL;
    if (!hp_json_text(value, key, &read, error))
        return false;
    *text = hp_trace_intern(draft->trace, read, error);
    return *text != HP_NONE;
}

bool hp_a2a3_read_interval(hp_a2a3_draft *draft, const hp_json *record, hp_span *span,
                           hp_error *error) {
    const int64_t most = HP_A2A3_MAX_TIME;
    if (hp_json_get(record, "start_host_ns")) {
        draft->has_host_times = true;
        span->clock = span->dispatch_clock = HP_A2A3_HOST_CLOCK;
        return hp_json_integer(record, "start_host_ns", 0, most, &span->start, error) &&
               hp_json_integer(record, "end_host_ns", 0, most, &span->end, error);
    }
    if (hp_json_get(record, "start_cycles") || hp_json_get(record, "end_cycles")) {
        draft->has_ticks = true;
        return hp_json_integer(record, "start_cycles", 0, most, &span->start, error) &&
               hp_json_integer(record, "end_cycles", 0, most, &span->end, error);
    }
    draft->has_microseconds = true;
    return hp_a2a3_read_microseconds(record, "start_time_us", &span->start, error) &&
           hp_a2a3_read_microseconds(record, "end_time_us", &span->end, error);
}

/* A chip's counter has been running for minutes, but a model's may start at 0. */
bool hp_a2a3_is_unstamped(int64_t ticks, int64_t other) {
    return ticks == 0 && (other == 0 || other > UINT32_MAX);
}

bool hp_a2a3_add_span(hp_a2a3_draft *draft, const hp_json *record, hp_span *span, hp_error *error) {
    bool no_start = draft->has_ticks && hp_a2a3_is_unstamped(span->start, span->end);
    bool no_end = draft->has_ticks && span->end == 0;
    if (no_start && no_end) {
        draft->blank_records++;
        return true;
    }
    span->cut = no_start || no_end;
    if (span->cut)
        *(no_start ? &span->start : &span->end) = HP_NO_TIME;
    else if (span->end < span->start)
        return hp_json_fail(record, error, "it ends before it starts");
    else
        span->duration = span->end - span->start;
    if (span->kind == HP_SPAN_KERNEL && draft->run_count++ == 0)
        draft->first_run = draft->store->spans.count;
    return hp_store_add_span(draft->store, span, error);
}

hp_a2a3_core *hp_a2a3_find_core(hp_a2a3_draft *draft, uint32_t id, hp_error *error) {
    while (draft->cores.count <= id) {
        if (!hp_vec_push(&draft->cores, (hp_a2a3_core){.thread = HP_NONE, .lane = HP_NONE})) {
            (void)hp_fail_memory(error);
            return NULL;
        }
    }
    return &draft->cores.items[id];
}

bool hp_a2a3_warn_count(hp_a2a3_draft *draft, uint64_t count, const char *what, hp_error *error) {
    return count == 0 || hp_trace_warn(draft->trace, error, "%s: %s (%" PRIu64 " of them)",
                                       hp_trace_path(draft->trace), what, count);
}
