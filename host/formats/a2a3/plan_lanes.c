/* Gives lanes their core ids and thread numbers: those in their names if all have the usual names,
 * and otherwise the next free ones. */
#include <stdio.h>

#include "host/formats/a2a3/plan.h"

/* Until they are numbered, a lane's `core` and `thread` are 0 if it needs one. */

static const char *lane_name(const hp_a2a3_plan *plan, size_t lane) {
    return hp_trace_text(plan->trace, plan->trace->lanes.items[lane].name);
}

static bool has_kind(const hp_a2a3_plan *plan, size_t lane, const char *kind) {
    return strcmp(hp_trace_text(plan->trace, plan->trace->lanes.items[lane].kind), kind) == 0;
}

/* The N of the name "PREFIX_N", or HP_NONE. */
static uint32_t number_in(const char *name, const char *prefix) {
    const char *mark = strchr(name, '_');
    unsigned long number = mark ? strtoul(mark + 1, NULL, 10) : 0;
    char usual[32];
    (void)snprintf(usual, sizeof usual, "%s_%lu", prefix, number);
    return number <= HP_A2A3_MAX_NUMBER && strcmp(name, usual) == 0 ? (uint32_t)number : HP_NONE;
}

static void needs_thread(hp_a2a3_plan *plan, uint32_t lane) {
    if (lane != HP_NONE && plan->lanes.items[lane].place != HP_NONE)
        plan->lanes.items[lane].thread = 0;
}

static void find_roles(hp_a2a3_plan *plan) {
    hp_a2a3_lane *lanes = plan->lanes.items;
    uint32_t place = 0;
    for (size_t i = 0; i < plan->lanes.count; i++) {
        bool ours = plan->trace->lanes.items[i].device == plan->device;
        lanes[i] = (hp_a2a3_lane){ours ? place++ : HP_NONE, HP_NONE, HP_NONE, false};
    }
    for (uint32_t i = 0; i < plan->lanes.count; i++) {
        if (lanes[i].place != HP_NONE && (has_kind(plan, i, "aic") || has_kind(plan, i, "aiv")))
            lanes[i].core = 0;
        if (has_kind(plan, i, "scheduler") || has_kind(plan, i, "orchestrator"))
            needs_thread(plan, i);
        needs_thread(plan, plan->trace->lanes.items[i].owner);
    }
    for (size_t i = 0; i < plan->store.spans.count; i++) {
        const hp_span *span = &plan->store.spans.items[i];
        *(span->kind == HP_SPAN_KERNEL ? &lanes[span->lane].core : &lanes[span->lane].thread) = 0;
        lanes[span->lane].submits |= span->kind == HP_SPAN_SUBMIT || span->kind == HP_SPAN_ZONE;
        needs_thread(plan, span->dispatch_lane);
    }
    for (size_t i = 0; i < plan->store.points.count; i++)
        needs_thread(plan, plan->store.points.items[i].lane);
}

static uint32_t *number_of(hp_a2a3_plan *plan, size_t lane, bool of_core) {
    return of_core ? &plan->lanes.items[lane].core : &plan->lanes.items[lane].thread;
}

/* False if a name has no number, or one that is taken. */
static bool number_by_name(hp_a2a3_plan *plan, bool of_core) {
    uint8_t taken[(HP_A2A3_MAX_NUMBER + 1) / 8] = {0};
    for (size_t lane = 0; lane < plan->lanes.count; lane++) {
        if (*number_of(plan, lane, of_core) == HP_NONE)
            continue;
        uint32_t number = number_in(lane_name(plan, lane), of_core ? "AIC" : "Sched");
        if (number == HP_NONE)
            number = number_in(lane_name(plan, lane), of_core ? "AIV" : "Orch");
        if (number == HP_NONE || (taken[number / 8] >> number % 8 & 1))
            return false;
        taken[number / 8] |= (uint8_t)(1U << number % 8);
        *number_of(plan, lane, of_core) = number;
    }
    return true;
}

/* Returns one more than the highest number. */
static uint32_t number_lanes(hp_a2a3_plan *plan, bool of_core, bool *by_name) {
    *by_name = number_by_name(plan, of_core);
    uint32_t count = 0;
    for (size_t lane = 0; lane < plan->lanes.count; lane++) {
        uint32_t *number = number_of(plan, lane, of_core);
        if (*number != HP_NONE && !*by_name)
            *number = count;
        if (*number != HP_NONE && *number >= count)
            count = *number + 1;
    }
    return count;
}

static bool is_vector(const hp_a2a3_plan *plan, size_t lane) {
    return has_kind(plan, lane, "aiv") || number_in(lane_name(plan, lane), "AIV") != HP_NONE;
}

/* An older capture names only the cores that ran something. The others are filled in as if the
 * first vector core among them were the chip's first. */
static bool describe_cores(hp_a2a3_plan *plan, uint32_t count, bool by_name) {
    const hp_a2a3_lane *lanes = plan->lanes.items;
    uint32_t clusters = count;
    for (size_t i = 0; i < plan->lanes.count; i++)
        if (lanes[i].core < clusters && is_vector(plan, i))
            clusters = lanes[i].core;
    uint32_t whole_chip = clusters * HP_A2A3_CLUSTER_CORES;
    if (by_name && whole_chip > count && whole_chip <= HP_A2A3_MAX_NUMBER)
        count = whole_chip;
    for (uint32_t id = 0; id < count; id++)
        if (!hp_vec_push(&plan->cores, (hp_a2a3_planned_core){id >= clusters, 0, HP_NONE}))
            return false;
    for (size_t i = 0; i < plan->lanes.count; i++) {
        uint32_t owner = plan->trace->lanes.items[i].owner;
        if (lanes[i].core < plan->cores.count)
            plan->cores.items[lanes[i].core] = (hp_a2a3_planned_core){
                is_vector(plan, i), 0, owner == HP_NONE ? HP_NONE : lanes[owner].thread};
    }
    for (uint32_t id = 0; id < count; id++)
        plan->cores.items[id].slot = hp_a2a3_slot(id, plan->cores.items[id].is_vector, clusters);
    return true;
}

/* A core that names no owner belongs to whoever dispatched to it. */
static void adopt_cores(hp_a2a3_plan *plan) {
    for (size_t i = 0; i < plan->store.spans.count; i++) {
        const hp_span *span = &plan->store.spans.items[i];
        uint32_t core = plan->lanes.items[span->lane].core;
        if (span->dispatch_lane != HP_NONE && core < plan->cores.count &&
            plan->cores.items[core].thread == HP_NONE)
            plan->cores.items[core].thread = plan->lanes.items[span->dispatch_lane].thread;
    }
}

bool hp_a2a3_plan_lanes(hp_a2a3_plan *plan, hp_error *error) {
    if (!hp_vec_resize(&plan->lanes, plan->trace->lanes.count))
        return hp_fail_memory(error);
    find_roles(plan);
    bool usual_cores = false;
    bool usual_threads = false;
    uint32_t core_count = number_lanes(plan, true, &usual_cores);
    plan->thread_count = number_lanes(plan, false, &usual_threads);
    plan->has_usual_lanes = usual_cores && usual_threads;
    if (core_count > HP_A2A3_MAX_NUMBER + 1 || plan->thread_count > HP_A2A3_MAX_NUMBER + 1)
        return hp_fail(error, "%s: more than %d lanes do not fit %s", hp_trace_path(plan->trace),
                       HP_A2A3_MAX_NUMBER + 1, plan->format);
    if (!describe_cores(plan, core_count, usual_cores))
        return hp_fail_memory(error);
    adopt_cores(plan);
    return true;
}
