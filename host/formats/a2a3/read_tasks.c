/* Tasks and edges, from deps.json where it has them and otherwise from the records. */
#include <inttypes.h>
#include <stdio.h>

#include "host/formats/a2a3/draft.h"
#include "host/formats/a2a3/folder.h"

/* Tasks come out in submit order, as far as it is known. An envelope gives the rank exactly. */
#define RANK_FIRST INT64_C(-1)
#define RANK_LISTED (INT64_C(1) << 32)
#define RANK_LAST INT64_MAX

typedef struct {
    hp_trace_task task;
    hp_a2a3_tally tally;
    int64_t rank;
    hp_text shape;
    bool listed;
    bool has_kernels;
    bool has_blocks;
    bool only_names_kernels; /* it is listed, but the exported trace did not describe it */
} known_task;

typedef struct {
    hp_a2a3_draft *draft;
    HP_VEC(known_task) tasks;
    hp_map by_id;
    HP_VEC(char) shape;
    bool has_deps;
    bool lists_allocations;
    uint64_t retaining_edges;
} task_table;

/* NULL when memory runs out. It lasts until the next call. */
static known_task *find_task(task_table *self, uint64_t id, hp_error *error) {
    uint32_t at = hp_map_get(&self->by_id, id);
    if (at < self->tasks.count)
        return &self->tasks.items[at];
    known_task added = {.task = {id, .funcs = {HP_NONE, HP_NONE, HP_NONE}}, .rank = RANK_LAST};
    if (hp_map_put(&self->by_id, id, (uint32_t)self->tasks.count) &&
        hp_vec_push(&self->tasks, added))
        return &self->tasks.items[self->tasks.count - 1];
    (void)hp_fail_memory(error);
    return NULL;
}

static bool rank_by_envelopes(task_table *self, hp_error *error) {
    const hp_store *store = self->draft->store;
    for (size_t i = 0; i < store->spans.count; i++) {
        const hp_span *span = &store->spans.items[i];
        if (span->kind != HP_SPAN_SUBMIT || span->task == HP_TRACE_NO_TASK)
            continue;
        known_task *known = find_task(self, span->task, error);
        if (!known)
            return false;
        if (known->rank == RANK_LAST)
            known->rank = span->attributes[0].integer;
    }
    return true;
}

static bool read_kernels(const hp_json *record, known_task *known, hp_error *error) {
    const hp_json *ids = hp_json_get(record, "kernel_ids");
    known->has_kernels = ids != NULL;
    known->has_blocks = hp_json_get(record, "block_num") != NULL;
    if (ids && (ids->type != HP_JSON_ARRAY || ids->size != HP_TRACE_TASK_KERNELS))
        return hp_json_fail_expected(ids, "three kernel ids", error);
    for (const hp_json *id = ids ? ids->first : NULL; id; id = id->next)
        if (!hp_a2a3_read_number(id, NULL, -1, INT32_MAX, &known->task.funcs[id->index], error))
            return false;
    return !known->has_blocks ||
           hp_a2a3_read_number(record, "block_num", 0, UINT32_MAX, &known->task.blocks, error);
}

static bool read_flags(const hp_json *record, known_task *known, hp_error *error) {
    static const char *const scopes[] = {"auto", "manual", NULL};
    const hp_json *scope = hp_json_get(record, "scope");
    const hp_json *early = hp_json_get(record, "early_dispatch");
    const hp_json *flags = hp_json_get(record, "hilprof_flags");
    int is_manual = 0;
    bool is_early = false;
    if ((scope && !hp_json_choice(scope, NULL, scopes, &is_manual, error)) ||
        (early && !hp_json_bool(early, NULL, &is_early, error)) ||
        (flags && !hp_a2a3_read_number(flags, NULL, 0, UINT32_MAX, &known->task.flags, error)))
        return false;
    known->task.flags |= (is_manual ? HP_A2A3_FLAG_MANUAL_SCOPE : 0U) |
                         (is_early ? HP_A2A3_FLAG_EARLY_DISPATCH : 0U);
    known->only_names_kernels = hp_json_get(record, "hilprof_inferred") != NULL;
    return true;
}

static bool append_dimensions(task_table *self, const hp_json *shape, hp_error *error) {
    if (!hp_json_array(shape, NULL, &shape, error))
        return false;
    for (const hp_json *dimension = shape->first; dimension; dimension = dimension->next) {
        const size_t room = sizeof ";18446744073709551615";
        uint64_t extent = 0;
        if (!hp_json_unsigned(dimension, NULL, &extent, error))
            return false;
        if (!hp_vec_reserve(&self->shape, self->shape.count + room))
            return hp_fail_memory(error);
        const char *separator = dimension->index > 0 ? "," : ";";
        self->shape.count +=
            (size_t)snprintf(self->shape.items + self->shape.count, room, "%s%" PRIu64,
                             self->shape.count ? separator : "", extent);
    }
    return true;
}

static bool read_shape(task_table *self, const hp_json *record, hp_text *shape, hp_error *error) {
    if (hp_json_get(record, "hilprof_shape"))
        return hp_a2a3_read_text(self->draft, record, "hilprof_shape", shape, error);
    const hp_json *arguments = hp_json_get(record, "args");
    self->shape.count = 0;
    for (const hp_json *each = arguments ? arguments->first : NULL; each; each = each->next)
        if (hp_json_get(each, "shape") &&
            !append_dimensions(self, hp_json_get(each, "shape"), error))
            return false;
    *shape = hp_strings_add(&self->draft->trace->strings, self->shape.items, self->shape.count);
    return *shape != HP_NONE || hp_fail_memory(error);
}

static bool visit_task(void *context, const hp_json *record, hp_error *error) {
    task_table *self = context;
    uint64_t id = 0;
    uint32_t place = (uint32_t)record->index;
    /* An allocation, which is in a list of its own, names the listed task that follows it. */
    const hp_json *before = hp_json_get(record, "before");
    if (!hp_json_unsigned(record, "task_id", &id, error) ||
        (before && !hp_a2a3_read_number(before, NULL, 0, UINT32_MAX, &place, error)))
        return false;
    known_task *known = find_task(self, id, error);
    if (!known || known->listed)
        return known != NULL;
    known->listed = true;
    if (known->rank == RANK_LAST)
        known->rank = RANK_LISTED + 2 * (int64_t)place + !before;
    return read_kernels(record, known, error) && read_flags(record, known, error) &&
           read_shape(self, record, &known->shape, error);
}

static bool visit_edge(void *context, const hp_json *record, hp_error *error) {
    task_table *self = context;
    hp_trace_edge edge = {0};
    const hp_json *flags = hp_json_get(record, "flags");
    if (!hp_json_unsigned(record, "pred", &edge.from, error) ||
        !hp_json_unsigned(record, "succ", &edge.to, error) ||
        (flags && !hp_json_array(flags, NULL, &flags, error)))
        return false;
    bool waits = !flags;
    for (const hp_json *flag = flags ? flags->first : NULL; flag; flag = flag->next)
        waits |= strcmp(flag->text, "wait") == 0;
    self->retaining_edges += !waits;
    return find_task(self, edge.from, error) &&
           (!waits || hp_vec_push(&self->draft->store->edges, edge) || hp_fail_memory(error));
}

static bool read_deps(task_table *self, const char *path, hp_error *error) {
    const hp_json_stream streams[] = {
        {.path = "tasks", .visit = visit_task, .context = self},
        {.path = "hilprof_allocations", .visit = visit_task, .context = self},
        {.path = "edges", .visit = visit_edge, .context = self},
        {.path = "tensors"},
    };
    /* The records' own lists of successors miss edges, and this file has them all. */
    self->draft->store->edges.count = 0;
    hp_json_document *deps = hp_json_read_file(path, streams, HP_COUNT(streams), error);
    const hp_json *list = NULL;
    bool ok = deps && hp_json_array(&deps->root, "tasks", &list, error) &&
              hp_json_array(&deps->root, "edges", &list, error);
    self->lists_allocations = ok && hp_json_get(&deps->root, "hilprof_allocations");
    hp_json_free(deps);
    return ok &&
           hp_a2a3_warn_count(self->draft, self->retaining_edges,
                              "edges in deps.json make no task wait, and are left out", error);
}

static bool match_runs(task_table *self, hp_error *error) {
    hp_a2a3_draft *draft = self->draft;
    uint64_t strangers = 0;
    uint64_t nameless = 0;
    for (size_t row = 0; row < draft->run_count; row++) {
        hp_span *run = hp_a2a3_run(draft, row);
        if (run->task == HP_TRACE_NO_TASK)
            continue;
        known_task *known = find_task(self, run->task, error);
        if (!known)
            return false;
        unsigned slot = draft->cores.items[run->lane].slot;
        uint32_t listed_func = hp_a2a3_func_in(known->task.funcs, slot);
        bool fits = known->listed && (!known->has_kernels || listed_func != HP_NONE);
        if (run->func == HP_NONE)
            run->func = listed_func;
        run->shape = known->shape;
        hp_a2a3_tally_add(&known->tally, slot, run->func);
        strangers += self->has_deps && !fits && !(known->listed && self->lists_allocations);
        nameless += run->func == HP_NONE && !draft->notes;
    }
    return hp_a2a3_warn_count(draft, strangers,
                              "deps.json may be from another run: kernel runs do not fit its tasks",
                              error) &&
           hp_a2a3_warn_count(draft, nameless,
                              "kernel runs are called " HP_A2A3_UNKNOWN_KERNEL
                              ", because no deps.json beside the capture gives their kernel_ids",
                              error);
}

/* Fills in what deps.json does not say. False if too little is known to describe the task. */
static bool complete_task(const task_table *self, known_task *known) {
    hp_trace_task *task = &known->task;
    const uint32_t *runs = known->tally.runs;
    if (!known->has_kernels)
        hp_a2a3_tally_kernels(&known->tally, task);
    if (!known->has_blocks)
        task->blocks = hp_a2a3_tally_blocks(&known->tally, task);
    if (known->listed)
        return !known->only_names_kernels;
    if (runs[0] > 0 || runs[1] > 0 || runs[2] > 0)
        return self->draft->trace->level >= 2 &&
               (task->funcs[0] != HP_NONE || task->funcs[1] != HP_NONE);
    task->flags = HP_A2A3_FLAG_ALLOCATION;
    known->rank = known->rank == RANK_LAST ? RANK_FIRST : known->rank;
    return self->has_deps && !self->lists_allocations;
}

static int by_rank(const void *left, const void *right) {
    const known_task *a = left;
    const known_task *b = right;
    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    return (a->task.id > b->task.id) - (a->task.id < b->task.id);
}

static bool store_tasks(task_table *self, hp_error *error) {
    size_t count = 0;
    for (size_t i = 0; i < self->tasks.count; i++)
        if (complete_task(self, &self->tasks.items[i]))
            self->tasks.items[count++] = self->tasks.items[i];
    if (count > 0)
        qsort(self->tasks.items, count, sizeof *self->tasks.items, by_rank);
    for (size_t i = 0; i < count; i++)
        if (!hp_vec_push(&self->draft->store->tasks, self->tasks.items[i].task))
            return hp_fail_memory(error);
    return true;
}

bool hp_a2a3_describe_tasks(hp_a2a3_draft *draft, hp_error *error) {
    hp_a2a3_files deps;
    hp_a2a3_find_beside(hp_trace_path(draft->trace), HP_A2A3_DEPS_FILE, &deps);
    task_table self = {.draft = draft, .has_deps = deps.count > 0};
    bool ok = rank_by_envelopes(&self, error) &&
              (!self.has_deps || read_deps(&self, deps.path, error)) && match_runs(&self, error) &&
              store_tasks(&self, error);
    hp_store_merge_edges(draft->store);
    hp_vec_free(&self.tasks);
    hp_vec_free(&self.shape);
    hp_map_free(&self.by_id);
    return ok;
}
