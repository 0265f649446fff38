/* A capture has one clock. A trace that has one too keeps its ticks; any other is written in
 * nanoseconds of its timeline. */
#include "host/clock/ticks.h"
#include "host/formats/a2a3/plan.h"
#include "host/trace/times.h"

static uint32_t clock_of_kernels(const hp_store *store) {
    for (size_t i = 0; i < store->spans.count; i++)
        if (store->spans.items[i].kind == HP_SPAN_KERNEL)
            return store->spans.items[i].clock;
    return store->spans.count > 0 ? store->spans.items[0].clock : HP_NONE;
}

/* Generation G keeps the envelopes and uploads of an orchestrator on the host in the host's time.
 */
static bool is_on_host(const hp_a2a3_plan *plan, const hp_span *span) {
    const hp_trace_clock *clock = &plan->trace->clocks.items[span->clock];
    return !plan->is_legacy && (span->kind == HP_SPAN_SUBMIT || span->kind == HP_SPAN_ZONE) &&
           span->clock != plan->source_clock && clock->tick_hz == HP_NS_PER_S &&
           !clock->alignment && clock->bound_ns == 0 && clock->offset_ns == 0;
}

static bool has_one_clock(hp_a2a3_plan *plan) {
    const hp_store *store = &plan->store;
    bool submits_on_device = false;
    for (size_t i = 0; i < store->spans.count; i++) {
        const hp_span *span = &store->spans.items[i];
        bool dispatched = span->dispatch != HP_NO_TIME || span->finish != HP_NO_TIME;
        if (is_on_host(plan, span))
            plan->has_host_clock = true;
        else if (span->clock != plan->source_clock ||
                 (dispatched && span->dispatch_clock != plan->source_clock))
            return false;
        else
            submits_on_device |= span->kind == HP_SPAN_SUBMIT;
    }
    for (size_t i = 0; i < store->points.count; i++)
        if (store->points.items[i].clock != plan->source_clock)
            return false;
    return plan->source_clock != HP_NONE && !(plan->has_host_clock && submits_on_device);
}

static void convert_to_ns(hp_a2a3_plan *plan) {
    for (size_t i = 0; i < plan->store.spans.count; i++) {
        hp_span *span = &plan->store.spans.items[i];
        hp_span_times times = hp_span_place(plan->trace, span);
        span->start = times.start_ns;
        span->end = times.end_ns;
        span->dispatch = times.dispatch_ns;
        span->finish = times.finish_ns;
    }
    for (size_t i = 0; i < plan->store.points.count; i++) {
        hp_point *total = &plan->store.points.items[i];
        total->time = hp_trace_place(plan->trace, total->clock, total->time).host_ns;
        total->value = hp_trace_duration_ns(plan->trace, total->clock, total->value);
    }
    plan->source_clock = HP_NONE;
    plan->has_host_clock = false;
}

static void relabel_clocks(hp_a2a3_plan *plan) {
    hp_store *store = &plan->store;
    size_t kept = 0;
    for (size_t i = 0; i < store->spans.count; i++) {
        hp_span span = store->spans.items[i];
        bool on_host = plan->has_host_clock && is_on_host(plan, &span);
        span.clock = on_host ? HP_A2A3_HOST_CLOCK : HP_A2A3_DEVICE_CLOCK;
        if (span.kind == HP_SPAN_ZONE && !on_host)
            plan->left_out[HP_A2A3_LEFT_ZONES]++;
        else
            store->spans.items[kept++] = span;
    }
    store->spans.count = kept;
    for (size_t i = 0; i < store->points.count; i++)
        store->points.items[i].clock = HP_A2A3_DEVICE_CLOCK;
}

void hp_a2a3_plan_clock(hp_a2a3_plan *plan) {
    plan->source_clock = clock_of_kernels(&plan->store);
    plan->tick_hz = HP_NS_PER_S;
    if (has_one_clock(plan))
        plan->tick_hz = plan->trace->clocks.items[plan->source_clock].tick_hz;
    else
        convert_to_ns(plan);
    relabel_clocks(plan);
    plan->range = hp_a2a3_range_of(&plan->store, HP_A2A3_DEVICE_CLOCK);
    plan->added_ticks = plan->range.first > 0 ? 0 : 1 - plan->range.first;
}
