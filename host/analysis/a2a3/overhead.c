#include "host/analysis/a2a3/overhead.h"

#include <string.h>

enum {
    AIC,
    AIV,
    TYPES,
};

/* A step in how many cores of a type are busy, or in how many tasks are ready for one. */
typedef struct {
    int64_t time_ns;
    uint8_t type;
    int8_t busy;
    int8_t ready;
} change;

typedef struct {
    int64_t dispatch_ns; /* of its first run to be dispatched */
    unsigned types;      /* a bit for each that it ran on */
} demand;

typedef struct {
    const hp_graph *graph;
    HP_VEC(change) changes;
    HP_VEC(demand) demands;
    int64_t cores[TYPES];
    unsigned used_types;
} sweep;

/* TYPES for any other lane. */
static uint8_t type_of(const hp_trace *trace, uint32_t lane) {
    const char *kind = hp_trace_text(trace, trace->lanes.items[lane].kind);
    if (strcmp(kind, "aic") == 0)
        return AIC;
    return strcmp(kind, "aiv") == 0 ? AIV : TYPES;
}

static bool add_interval(sweep *self, change begin, int64_t end_ns) {
    change end = {end_ns, begin.type, (int8_t)-begin.busy, (int8_t)-begin.ready};
    return end_ns <= begin.time_ns ||
           (hp_vec_push(&self->changes, begin) && hp_vec_push(&self->changes, end));
}

static bool add_run(sweep *self, const hp_graph_run *run) {
    uint8_t type = type_of(self->graph->trace, run->span->lane);
    demand *task = &self->demands.items[run->task];
    if (task->types == 0 || task->dispatch_ns == HP_NO_TIME ||
        (run->dispatch_ns != HP_NO_TIME && run->dispatch_ns < task->dispatch_ns))
        task->dispatch_ns = run->dispatch_ns;
    task->types |= 1U << type;
    self->used_types |= 1U << type;
    return add_interval(self, (change){run->start_ns, type, .busy = 1}, run->end_ns);
}

/* A task with no producer that ran counts as ready only when it is dispatched. */
static bool add_wait(sweep *self, const hp_graph_task *task, const demand *wanted) {
    const hp_graph *graph = self->graph;
    int64_t ready_ns = HP_NO_TIME;
    for (size_t i = 0; i < task->producer_count; i++) {
        const hp_graph_task *producer =
            &graph->tasks.items[graph->producers.items[task->first_producer + i]];
        if (hp_graph_task_ran(producer) && producer->end_ns > ready_ns)
            ready_ns = producer->end_ns;
    }
    for (uint8_t type = 0; ready_ns != HP_NO_TIME && type < (uint8_t)TYPES; type++)
        if (wanted->types >> type & 1 &&
            !add_interval(self, (change){ready_ns, type, .ready = 1}, wanted->dispatch_ns))
            return false;
    return true;
}

static int compare_changes(const void *a, const void *b) {
    return hp_order(((const change *)a)->time_ns, ((const change *)b)->time_ns);
}

static void add_up(const sweep *self, hp_overhead *overhead) {
    int64_t busy[TYPES] = {0};
    int64_t ready[TYPES] = {0};
    int64_t now_ns = self->graph->start_ns;
    for (size_t i = 0; i < self->changes.count; i++) {
        const change *next = &self->changes.items[i];
        int64_t length_ns = hp_clamp(next->time_ns, now_ns, self->graph->end_ns) - now_ns;
        unsigned with_work = 0;
        unsigned in_overhead = 0;
        for (unsigned type = 0; type < TYPES; type++) {
            with_work |= (unsigned)(ready[type] > 0) << type;
            in_overhead |= (unsigned)(ready[type] > 0 && busy[type] < self->cores[type]) << type;
        }
        overhead->aic_ns += in_overhead >> AIC & 1 ? length_ns : 0;
        overhead->aiv_ns += in_overhead >> AIV & 1 ? length_ns : 0;
        overhead->all_ns += in_overhead == self->used_types ? length_ns : 0;
        overhead->has_ns += in_overhead && in_overhead == with_work ? length_ns : 0;
        now_ns += length_ns;
        busy[next->type] += next->busy;
        ready[next->type] += next->ready;
    }
    overhead->known = true;
}

bool hp_a2a3_overhead_find(const hp_graph *graph, hp_explained_part *part) {
    if (!hp_knows_dependencies(part) || part->dispatch_delay.count == 0)
        return true;
    sweep self = {.graph = graph};
    for (size_t i = 0; i < part->cores.count; i++) {
        uint8_t type = type_of(graph->trace, part->cores.items[i].lane);
        if (type == TYPES)
            return true;
        self.cores[type]++;
    }
    bool ok = hp_vec_resize(&self.demands, graph->tasks.count);
    for (size_t i = 0; ok && i < graph->runs.count; i++)
        ok = add_run(&self, &graph->runs.items[i]);
    for (size_t i = 0; ok && i < graph->tasks.count; i++)
        ok = add_wait(&self, &graph->tasks.items[i], &self.demands.items[i]);
    if (ok && self.changes.count > 0) {
        qsort(self.changes.items, self.changes.count, sizeof(change), compare_changes);
        add_up(&self, &part->overhead);
    }
    hp_vec_free(&self.changes);
    hp_vec_free(&self.demands);
    return ok;
}
