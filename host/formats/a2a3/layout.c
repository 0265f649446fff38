#include "host/formats/a2a3/layout.h"

#include <stdio.h>

const char *const hp_a2a3_count_keys[] = {"loop_iter", "tasks_processed", "pop_hit", "pop_miss"};
const char *const hp_a2a3_depth_keys[] = {"shared_at_start", "shared_at_end", "local_at_start",
                                          "local_at_end"};
const char *const hp_a2a3_core_types[] = {"aic", "aiv", NULL};

static bool intern(hp_trace *trace, const char *text, hp_text *id, hp_error *error) {
    *id = hp_trace_intern(trace, text, error);
    return *id != HP_NONE;
}

bool hp_a2a3_intern_words(hp_trace *trace, hp_a2a3_words *words, hp_error *error) {
    static const char *const counts[] = {"loop", "tasks", "queue_hits", "queue_misses"};
    static const char *const shapes[] = {"aic", "aiv", "mix"};
    bool ok = intern(trace, "submit_index", &words->submit_index, error) &&
              intern(trace, HP_HANDOFF_KEY, &words->handoff, error) &&
              intern(trace, "receive_ticks", &words->receive, error) &&
              intern(trace, "detail", &words->detail, error) &&
              intern(trace, "submit", &words->submit, error) &&
              intern(trace, "dispatch", &words->dispatch, error);
    for (size_t i = 0; ok && i < HP_A2A3_COUNTS; i++)
        ok = intern(trace, counts[i], &words->counts[i], error);
    for (size_t list = 0; list < HP_A2A3_DEPTH_LISTS; list++) {
        for (size_t shape = 0; ok && shape < HP_A2A3_SHAPES; shape++) {
            char key[32];
            (void)snprintf(key, sizeof key, "%s_%s", hp_a2a3_depth_keys[list], shapes[shape]);
            ok = intern(trace, key, &words->depths[list][shape], error);
        }
    }
    return ok;
}

unsigned hp_a2a3_slot(uint32_t core, bool is_vector, uint32_t clusters) {
    return is_vector ? HP_A2A3_SLOT_AIV0 + (core - clusters) % 2 : HP_A2A3_SLOT_AIC;
}

uint32_t hp_a2a3_func_in(const uint32_t funcs[HP_TRACE_TASK_KERNELS], unsigned slot) {
    if (slot == HP_A2A3_SLOT_AIC || funcs[slot] != HP_NONE)
        return funcs[slot];
    /* A task with one vector kernel may run it on either vector core. */
    return funcs[HP_A2A3_SLOT_AIV0 + HP_A2A3_SLOT_AIV1 - slot];
}

void hp_a2a3_tally_add(hp_a2a3_tally *tally, unsigned slot, uint32_t func) {
    if (tally->runs[slot]++ == 0)
        tally->funcs[slot] = func;
}

void hp_a2a3_tally_kernels(const hp_a2a3_tally *tally, hp_trace_task *task) {
    for (unsigned slot = 0; slot < HP_TRACE_TASK_KERNELS; slot++)
        task->funcs[slot] = tally->runs[slot] > 0 ? tally->funcs[slot] : HP_NONE;
    uint32_t *first = &task->funcs[HP_A2A3_SLOT_AIV0];
    uint32_t *second = &task->funcs[HP_A2A3_SLOT_AIV1];
    if (tally->runs[HP_A2A3_SLOT_AIC] == 0 && (*first == HP_NONE || *first == *second)) {
        *first = *second;
        *second = HP_NONE;
    }
}

uint32_t hp_a2a3_tally_blocks(const hp_a2a3_tally *tally, const hp_trace_task *task) {
    uint32_t runs = 0;
    uint32_t used = 0;
    for (unsigned slot = 0; slot < HP_TRACE_TASK_KERNELS; slot++) {
        runs += tally->runs[slot];
        used += task->funcs[slot] != HP_NONE;
    }
    return runs > 0 && used > 0 ? (runs + used - 1) / used : 1;
}

static void widen(hp_a2a3_range *range, int64_t ticks) {
    if (ticks != HP_NO_TIME && ticks < range->first)
        range->first = ticks;
    if (ticks > range->last)
        range->last = ticks;
}

hp_a2a3_range hp_a2a3_range_of(const hp_store *store, uint32_t clock) {
    hp_a2a3_range range = {INT64_MAX, HP_NO_TIME};
    for (size_t i = 0; i < store->spans.count; i++) {
        const hp_span *span = &store->spans.items[i];
        const int64_t stamps[] = {span->start, span->end, span->dispatch, span->finish};
        for (size_t k = 0; span->clock == clock && k < HP_COUNT(stamps); k++)
            widen(&range, stamps[k]);
    }
    for (size_t i = 0; i < store->points.count; i++)
        if (store->points.items[i].clock == clock)
            widen(&range, store->points.items[i].time);
    return range.last == HP_NO_TIME ? (hp_a2a3_range){0, 0} : range;
}
