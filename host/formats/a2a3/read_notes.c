/* The object "hilprof", in which an export keeps what the format has no field for. */
#include "host/formats/a2a3/draft.h"

/* A run whose kernel, shape or scheduler is not the one that its task and core imply. */
struct hp_a2a3_run_note {
    uint32_t row;
    uint32_t func;
    uint32_t dispatch_lane;
    hp_text shape;
};

bool hp_a2a3_visit_run_note(void *context, const hp_json *note, hp_error *error) {
    hp_a2a3_draft *draft = context;
    struct hp_a2a3_run_note read;
    return hp_a2a3_read_number(note, "row", 0, INT32_MAX, &read.row, error) &&
           hp_a2a3_read_number(note, "func_id", -1, INT32_MAX, &read.func, error) &&
           hp_a2a3_read_number(note, "dispatch_lane", -1, INT32_MAX, &read.dispatch_lane, error) &&
           hp_a2a3_read_text(draft, note, "shape", &read.shape, error) &&
           (hp_vec_push(&draft->run_notes, read) || hp_fail_memory(error));
}

bool hp_a2a3_visit_step_note(void *context, const hp_json *note, hp_error *error) {
    hp_a2a3_draft *draft = context;
    hp_point total = {.kind = HP_POINT_STEP_TOTAL, .clock = HP_A2A3_DEVICE_CLOCK};
    return hp_a2a3_read_text(draft, note, "step", &total.name, error) &&
           hp_a2a3_read_number(note, "thread", 0, HP_A2A3_MAX_NUMBER, &total.lane, error) &&
           hp_json_integer(note, "at_cycles", 0, HP_A2A3_MAX_TIME, &total.time, error) &&
           hp_json_integer(note, "cycles", -INT64_MAX, INT64_MAX, &total.value, error) &&
           hp_json_unsigned(note, "submits", &total.count, error) &&
           (hp_vec_push(&draft->store->points, total) || hp_fail_memory(error));
}

static bool apply_run_notes(hp_a2a3_draft *draft, hp_error *error) {
    for (size_t i = 0; i < draft->run_notes.count; i++) {
        const struct hp_a2a3_run_note *note = &draft->run_notes.items[i];
        if (note->row >= draft->run_count ||
            (note->dispatch_lane != HP_NONE && note->dispatch_lane >= draft->trace->lanes.count))
            return hp_json_fail(draft->notes, error,
                                "runs[%zu] names a row or a lane that is not there; after editing "
                                "the rows, remove \"runs\"",
                                i);
        hp_span *run = hp_a2a3_run(draft, note->row);
        run->func = note->func;
        run->shape = note->shape;
        run->dispatch_lane = note->dispatch_lane;
    }
    return true;
}

static bool read_provenance(hp_a2a3_draft *draft, hp_error *error) {
    hp_trace *trace = draft->trace;
    const hp_json *notes = draft->notes;
    const char *origins[HP_ORIGIN_IMPORT + 2] = {0};
    for (hp_origin origin = HP_ORIGIN_BOARD; origin <= HP_ORIGIN_IMPORT; origin++)
        origins[origin] = hp_origin_name(origin);
    int origin = 0;
    int64_t lost_events = 0;
    bool at_least = false;
    bool ok = hp_json_choice(notes, "origin", origins, &origin, error) &&
              hp_a2a3_read_text(draft, notes, "device", &trace->devices.items[0].name, error) &&
              hp_json_bool(notes, "virtual_time", &trace->devices.items[0].virtual_time, error) &&
              hp_json_bool(notes, "complete", &trace->complete, error) &&
              hp_json_integer(notes, "lost_events", 0, INT64_MAX, &lost_events, error) &&
              hp_json_bool(notes, "lost_at_least", &at_least, error);
    trace->origin = (hp_origin)origin;
    trace->lost_events += (uint64_t)lost_events;
    trace->lost_at_least |= at_least;
    return ok;
}

static void take_off(int64_t *ticks, int64_t added) {
    if (*ticks != HP_NO_TIME)
        *ticks -= added;
}

static bool restore_clock(hp_a2a3_draft *draft, hp_error *error) {
    int64_t added = 0;
    if (!hp_json_integer(draft->notes, "added_cycles", 0, HP_A2A3_MAX_TIME, &added, error) ||
        !hp_json_integer(draft->notes, "offset_ns", -HP_A2A3_MAX_TIME, HP_A2A3_MAX_TIME,
                         &draft->trace->clocks.items[HP_A2A3_DEVICE_CLOCK].offset_ns, error))
        return false;
    for (size_t i = 0; i < draft->store->spans.count; i++) {
        hp_span *span = &draft->store->spans.items[i];
        if (span->clock != HP_A2A3_DEVICE_CLOCK)
            continue;
        take_off(&span->start, added);
        take_off(&span->end, added);
        take_off(&span->dispatch, added);
        take_off(&span->finish, added);
    }
    for (size_t i = 0; i < draft->store->points.count; i++)
        take_off(&draft->store->points.items[i].time, added);
    return true;
}

bool hp_a2a3_apply_notes(hp_a2a3_draft *draft, hp_error *error) {
    return !draft->notes || (read_provenance(draft, error) && apply_run_notes(draft, error) &&
                             (!draft->metadata || restore_clock(draft, error)));
}
