/* What the control threads recorded: scheduler phases, submit envelopes, and the steps that older
 * generations wrote in place of an envelope. */
#include "host/formats/a2a3/draft.h"

enum {
    STEP_PARAMS = 4,
    STEP_FANIN,
    STEP_SCOPE_END = HP_A2A3_STEPS - 1, /* timed like a step, but no part of a submit */
    MAX_ATTRIBUTES = HP_A2A3_COUNTS + HP_A2A3_DEPTH_LISTS * HP_A2A3_SHAPES,
};

/* Each as a capture calls it, and as the runtime's totals do. */
static const char *const steps[HP_A2A3_STEPS][2] = {
    {"alloc", "task+heap_alloc"},
    {"sync", "sync_tensormap"},
    {"lookup", "lookup+dep"},
    {"insert", "tensormap_ins"},
    {"params", "param_copy"},
    {"fanin", "fanin+ready"},
    {"heap", "heap"},
    {"finalize", "finalize"},
    {"scope_end", "scope_end"},
};

static unsigned find_step(const char *name) {
    unsigned step = 0;
    while (step < HP_A2A3_STEPS && strcmp(name, steps[step][0]) != 0)
        step++;
    return step;
}

/* Starts the span of a record in one of the threads' lists. */
static bool read_record(hp_a2a3_draft *draft, const hp_json *record, hp_span *span,
                        hp_error *error) {
    if (record->parent->type != HP_JSON_ARRAY || record->parent->index > HP_A2A3_MAX_NUMBER)
        return hp_json_fail_expected(record->parent, "one thread's array of records", error);
    span->lane |= (uint32_t)record->parent->index;
    return hp_a2a3_read_interval(draft, record, span, error) &&
           (!hp_json_get(record, "task_id") ||
            hp_a2a3_read_task_id(record, "task_id", &span->task, error));
}

static bool read_integer(const hp_json *value, const char *key, hp_text name, bool is_label,
                         hp_attribute *attribute, hp_error *error) {
    *attribute = (hp_attribute){.key = name, .is_label = is_label};
    return hp_json_integer(value, key, -INT64_MAX, INT64_MAX, &attribute->integer, error);
}

static bool read_counts(const hp_a2a3_draft *draft, const hp_json *record, hp_span *phase,
                        hp_attribute *attributes, hp_error *error) {
    for (unsigned i = 0; i < HP_A2A3_COUNTS; i++) {
        const hp_json *count = hp_json_get(record, hp_a2a3_count_keys[i]);
        hp_text key = draft->words.counts[i];
        if (count &&
            !read_integer(count, NULL, key, i == 0, &attributes[phase->attribute_count++], error))
            return false;
        /* Only a dispatch looks at the queues, so only it has their counts in the file. */
        if (!count && i >= 2 && phase->attribute_count >= 2 && phase->name != draft->words.dispatch)
            attributes[phase->attribute_count++] = (hp_attribute){.key = key};
    }
    return true;
}

static bool read_depths(const hp_a2a3_draft *draft, const hp_json *record, hp_span *phase,
                        hp_attribute *attributes, hp_error *error) {
    for (unsigned list = 0; list < HP_A2A3_DEPTH_LISTS; list++) {
        const hp_json *depths = hp_json_get(record, hp_a2a3_depth_keys[list]);
        if (!depths)
            continue;
        if (depths->type != HP_JSON_ARRAY || depths->size != HP_A2A3_SHAPES)
            return hp_json_fail_expected(depths, "three queue depths", error);
        for (const hp_json *depth = depths->first; depth; depth = depth->next)
            if (!read_integer(depth, NULL, draft->words.depths[list][depth->index], false,
                              &attributes[phase->attribute_count++], error))
                return false;
    }
    return true;
}

bool hp_a2a3_visit_phase(void *context, const hp_json *record, hp_error *error) {
    hp_a2a3_draft *draft = context;
    hp_attribute attributes[MAX_ATTRIBUTES];
    hp_span phase = hp_span_make(HP_SPAN_PHASE, 0, HP_A2A3_DEVICE_CLOCK, 0);
    phase.attributes = attributes;
    return read_record(draft, record, &phase, error) &&
           hp_a2a3_read_text(draft, record, hp_json_get(record, "kind") ? "kind" : "phase",
                             &phase.name, error) &&
           read_counts(draft, record, &phase, attributes, error) &&
           read_depths(draft, record, &phase, attributes, error) &&
           hp_a2a3_add_span(draft, record, &phase, error);
}

bool hp_a2a3_visit_upload(void *context, const hp_json *record, hp_error *error) {
    hp_a2a3_draft *draft = context;
    hp_attribute detail = {0};
    hp_span zone = hp_span_make(HP_SPAN_ZONE, HP_A2A3_ORCHESTRATOR_LIST, HP_A2A3_HOST_CLOCK, 0);
    zone.attributes = &detail;
    zone.attribute_count = hp_json_get(record, "detail") != NULL;
    return hp_a2a3_read_interval(draft, record, &zone, error) &&
           hp_a2a3_read_text(draft, record, "phase", &zone.name, error) &&
           (zone.attribute_count == 0 ||
            read_integer(record, "detail", draft->words.detail, false, &detail, error)) &&
           hp_a2a3_add_span(draft, record, &zone, error);
}

static void add_to_total(hp_a2a3_draft *draft, unsigned step, const hp_span *span) {
    int64_t *total = &draft->step_ticks[step];
    if (__builtin_add_overflow(*total, span->end - span->start, total))
        *total = INT64_MAX;
    draft->steps_seen |= 1U << step;
}

static bool fold_step(hp_a2a3_draft *draft, const hp_span *span, unsigned step,
                      uint32_t submit_index, hp_error *error) {
    uint64_t key = hp_map_pair(span->lane, submit_index);
    uint32_t at = hp_map_get(&draft->folds_by_index, key);
    if (at == HP_NONE) {
        at = (uint32_t)draft->folds.count;
        hp_a2a3_fold first = {*span, submit_index, HP_NO_TIME, HP_NO_TIME};
        if (!hp_vec_push(&draft->folds, first) || !hp_map_put(&draft->folds_by_index, key, at))
            return hp_fail_memory(error);
    }
    hp_a2a3_fold *fold = &draft->folds.items[at];
    fold->span.start = span->start < fold->span.start ? span->start : fold->span.start;
    fold->span.end = span->end > fold->span.end ? span->end : fold->span.end;
    if (span->task != HP_TRACE_NO_TASK)
        fold->span.task = span->task;
    if (step == STEP_FANIN)
        fold->fanin_end = span->end;
    if (step == STEP_PARAMS && fold->params_end == HP_NO_TIME)
        fold->params_end = span->end;
    return true;
}

static void describe_envelope(const hp_a2a3_draft *draft, hp_span *span, hp_attribute attributes[2],
                              int64_t submit_index, int64_t handoff_ticks) {
    attributes[0] =
        (hp_attribute){draft->words.submit_index, .is_label = true, .integer = submit_index};
    attributes[1] =
        (hp_attribute){draft->words.handoff, .is_label = true, .integer = handoff_ticks};
    span->attributes = attributes;
    span->attribute_count = handoff_ticks > 0 ? 2 : 1;
}

bool hp_a2a3_visit_submit(void *context, const hp_json *record, hp_error *error) {
    hp_a2a3_draft *draft = context;
    hp_span span = hp_span_make(HP_SPAN_SUBMIT, HP_A2A3_ORCHESTRATOR_LIST, HP_A2A3_DEVICE_CLOCK,
                                draft->words.submit);
    const char *phase = "orch_submit";
    if (!read_record(draft, record, &span, error) ||
        (hp_json_get(record, "phase") && !hp_json_text(record, "phase", &phase, error)))
        return false;
    phase += strncmp(phase, "orch_", strlen("orch_")) == 0 ? strlen("orch_") : 0;
    unsigned step = find_step(phase);
    if (step < HP_A2A3_STEPS && span.end < span.start)
        return hp_json_fail(record, error, "it ends before it starts");
    if (step < HP_A2A3_STEPS)
        add_to_total(draft, step, &span);
    if (step >= STEP_SCOPE_END && strcmp(phase, "submit") != 0) {
        span.kind = HP_SPAN_PHASE;
        span.name = hp_trace_intern(draft->trace, phase, error);
        return span.name != HP_NONE && hp_a2a3_add_span(draft, record, &span, error);
    }
    uint32_t submit_index = 0;
    int64_t handoff_ticks = 0;
    const hp_json *handoff = hp_json_get(record, "hilprof_handoff_ticks");
    if (!hp_a2a3_read_number(record, "submit_idx", 0, UINT32_MAX, &submit_index, error) ||
        (handoff && !hp_json_integer(handoff, NULL, 0, HP_A2A3_MAX_TIME, &handoff_ticks, error)))
        return false;
    if (step < STEP_SCOPE_END)
        return fold_step(draft, &span, step, submit_index, error);
    hp_attribute attributes[2];
    describe_envelope(draft, &span, attributes, submit_index, handoff_ticks);
    return hp_a2a3_add_span(draft, record, &span, error);
}

static bool add_folded_envelopes(hp_a2a3_draft *draft, hp_error *error) {
    /* Where a submit has both an envelope and steps, the envelope stands. */
    for (size_t i = 0; draft->folds.count > 0 && i < draft->store->spans.count; i++) {
        const hp_span *span = &draft->store->spans.items[i];
        if (span->kind == HP_SPAN_SUBMIT)
            hp_map_remove(&draft->folds_by_index,
                          hp_map_pair(span->lane, (uint32_t)span->attributes[0].integer));
    }
    for (size_t i = 0; i < draft->folds.count; i++) {
        const hp_a2a3_fold *fold = &draft->folds.items[i];
        hp_span span = fold->span;
        uint64_t key = hp_map_pair(span.lane, (uint32_t)fold->submit_index);
        if (hp_map_get(&draft->folds_by_index, key) == HP_NONE)
            continue;
        int64_t handoff = fold->fanin_end != HP_NO_TIME ? fold->fanin_end : fold->params_end;
        hp_attribute attributes[2];
        describe_envelope(draft, &span, attributes, fold->submit_index,
                          handoff == HP_NO_TIME ? 0 : span.end - handoff);
        span.duration = span.end - span.start;
        if (!hp_store_add_span(draft->store, &span, error))
            return false;
    }
    return true;
}

/* Special builds of generations A and B add up the steps themselves. */
static bool read_summary(hp_a2a3_draft *draft, const hp_json *summary, hp_point *total,
                         hp_error *error) {
    const hp_json *times = NULL;
    if (!hp_json_unsigned(summary, "submit_count", &total->count, error) ||
        !hp_a2a3_read_microseconds(summary, "end_time_us", &total->time, error) ||
        !hp_json_object(summary, "phase_us", &times, error))
        return false;
    for (unsigned step = 0; step < HP_A2A3_STEPS; step++) {
        if (!hp_json_get(times, steps[step][0]))
            continue;
        draft->steps_seen |= 1U << step;
        if (!hp_a2a3_read_microseconds(times, steps[step][0], &draft->step_ticks[step], error))
            return false;
    }
    return true;
}

static bool add_step_totals(hp_a2a3_draft *draft, hp_error *error) {
    hp_point total = {.kind = HP_POINT_STEP_TOTAL,
                      .lane = HP_A2A3_ORCHESTRATOR_LIST,
                      .count = draft->folds.count};
    if (draft->folds.count > 0) {
        total.lane = draft->folds.items[draft->folds.count - 1].span.lane;
        total.time = draft->folds.items[draft->folds.count - 1].span.end;
    }
    const hp_json *summary = hp_json_get(draft->root, "aicpu_orchestrator");
    if (summary && !read_summary(draft, summary, &total, error))
        return false;
    for (unsigned step = 0; total.count > 0 && step < HP_A2A3_STEPS; step++) {
        if (!(draft->steps_seen >> step & 1))
            continue;
        total.name = hp_trace_intern(draft->trace, steps[step][1], error);
        total.value = draft->step_ticks[step];
        if (total.name == HP_NONE || !hp_vec_push(&draft->store->points, total))
            return hp_fail_memory(error);
    }
    return true;
}

bool hp_a2a3_fold_submits(hp_a2a3_draft *draft, hp_error *error) {
    return add_folded_envelopes(draft, error) && add_step_totals(draft, error);
}
