#include "host/trace/trace.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

hp_trace *hp_trace_create(const hp_reader *reader, hp_input *input, hp_error *error) {
    hp_trace *trace = malloc(sizeof *trace);
    if (!trace) {
        hp_input_close(input);
        (void)hp_fail_memory(error);
        return NULL;
    }
    *trace = (hp_trace){
        .format = reader->name,
        .origin = HP_ORIGIN_IMPORT,
        .level = 1,
        .complete = true,
        .input = input,
        .reader = reader,
    };
    if (reader->open && !reader->open(trace, error)) {
        hp_trace_close(trace);
        return NULL;
    }
    return trace;
}

void hp_trace_close(hp_trace *trace) {
    if (!trace)
        return;
    if (trace->reader->close)
        trace->reader->close(trace);
    for (size_t i = 0; i < trace->clocks.count; i++)
        hp_alignment_free(trace->clocks.items[i].alignment);
    hp_vec_free(&trace->devices);
    hp_vec_free(&trace->lanes);
    hp_vec_free(&trace->clocks);
    hp_vec_free(&trace->warnings);
    hp_map_free(&trace->lanes_by_name);
    hp_strings_free(&trace->strings);
    hp_input_close(trace->input);
    free(trace);
}

bool hp_trace_scan(hp_trace *trace, const hp_visitor *visitor, hp_error *error) {
    static const hp_visitor nobody = {0};
    trace->counts = (hp_trace_counts){0};
    trace->visitor = visitor ? visitor : &nobody;
    bool ok = hp_input_rewind(trace->input, error) && trace->reader->scan(trace, error);
    trace->visitor = NULL;
    return ok;
}

const char *hp_origin_name(hp_origin origin) {
    static const char *const names[] = {"board", "emulator", "simulator", "import"};
    return names[origin];
}

const char *hp_span_kind_name(hp_span_kind kind) {
    static const char *const names[] = {"kernel", "zone", "submit", "phase"};
    return names[kind];
}

static uint32_t no_memory(hp_error *error) {
    (void)hp_fail_memory(error);
    return HP_NONE;
}

hp_text hp_trace_intern(hp_trace *trace, const char *text, hp_error *error) {
    hp_text id = hp_strings_add(&trace->strings, text, strlen(text));
    return id == HP_NONE ? no_memory(error) : id;
}

uint32_t hp_trace_find_device(hp_trace *trace, const char *name, hp_error *error) {
    hp_text id = hp_trace_intern(trace, name, error);
    for (uint32_t i = 0; i < trace->devices.count; i++)
        if (trace->devices.items[i].name == id)
            return i;
    if (id == HP_NONE || !hp_vec_push(&trace->devices, (hp_trace_device){.name = id}))
        return no_memory(error);
    return (uint32_t)trace->devices.count - 1;
}

uint32_t hp_trace_find_lane(hp_trace *trace, uint32_t device, const char *name, hp_error *error) {
    hp_text id = hp_trace_intern(trace, name, error);
    uint32_t lane = hp_map_get(&trace->lanes_by_name, hp_map_pair(device, id));
    if (lane != HP_NONE)
        return lane;
    lane = (uint32_t)trace->lanes.count;
    hp_trace_lane added = {.device = device, .name = id, .owner = HP_NONE};
    if (id == HP_NONE || !hp_vec_push(&trace->lanes, added) ||
        !hp_map_put(&trace->lanes_by_name, hp_map_pair(device, id), lane))
        return no_memory(error);
    return lane;
}

uint32_t hp_trace_find_clock(hp_trace *trace, uint32_t device, uint64_t tick_hz, hp_error *error) {
    for (uint32_t i = 0; i < trace->clocks.count; i++)
        if (trace->clocks.items[i].device == device && trace->clocks.items[i].tick_hz == tick_hz)
            return i;
    hp_trace_clock added = {.device = device, .tick_hz = tick_hz, .bound_ns = HP_NO_TIME};
    if (!hp_vec_push(&trace->clocks, added))
        return no_memory(error);
    return (uint32_t)trace->clocks.count - 1;
}

bool hp_trace_warn(hp_trace *trace, hp_error *error, const char *format, ...) {
    char text[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    hp_text id = hp_trace_intern(trace, text, error);
    for (size_t i = 0; i < trace->warnings.count; i++)
        if (trace->warnings.items[i] == id)
            return true;
    return (id != HP_NONE && hp_vec_push(&trace->warnings, id)) || hp_fail_memory(error);
}

bool hp_trace_emit_span(hp_trace *trace, const hp_span *span, hp_error *error) {
    if (span->cut)
        trace->counts.cut_spans++;
    else
        trace->counts.spans[span->kind]++;
    return !trace->visitor->span || trace->visitor->span(trace->visitor->context, span, error);
}

bool hp_trace_emit_point(hp_trace *trace, const hp_point *point, hp_error *error) {
    trace->counts.points++;
    return !trace->visitor->point || trace->visitor->point(trace->visitor->context, point, error);
}

bool hp_trace_emit_task(hp_trace *trace, const hp_trace_task *task, hp_error *error) {
    trace->counts.tasks++;
    return !trace->visitor->task || trace->visitor->task(trace->visitor->context, task, error);
}

bool hp_trace_emit_edge(hp_trace *trace, const hp_trace_edge *edge, hp_error *error) {
    trace->counts.edges++;
    return !trace->visitor->edge || trace->visitor->edge(trace->visitor->context, edge, error);
}
