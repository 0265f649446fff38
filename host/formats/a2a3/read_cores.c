/* The cores' types, kernel slots and schedulers, as listed or else as the records show them. */
#include "host/formats/a2a3/draft.h"

static bool read_core_types(hp_a2a3_draft *draft, hp_error *error) {
    const hp_json *types = NULL;
    if (!hp_json_array(draft->metadata, "core_types", &types, error))
        return false;
    if (draft->cores.count > types->size || types->size > HP_A2A3_MAX_NUMBER + 1)
        return hp_json_fail(types, error, "%zu cores are listed, but a kernel ran on core %zu",
                            types->size, draft->cores.count - 1);
    for (const hp_json *type = types->first; type; type = type->next) {
        hp_a2a3_core *core = hp_a2a3_find_core(draft, (uint32_t)type->index, error);
        int is_vector = 0;
        if (!core || !hp_json_choice(type, NULL, hp_a2a3_core_types, &is_vector, error))
            return false;
        core->known = true;
        core->is_vector = is_vector;
    }
    return true;
}

static bool read_owners(hp_a2a3_draft *draft, const hp_json *owners, hp_error *error) {
    if (owners->type != HP_JSON_ARRAY || owners->size > HP_A2A3_MAX_NUMBER + 1)
        return hp_json_fail_expected(owners, "an array with a thread for each core", error);
    for (const hp_json *owner = owners->first; owner; owner = owner->next) {
        hp_a2a3_core *core = hp_a2a3_find_core(draft, (uint32_t)owner->index, error);
        if (!core ||
            !hp_a2a3_read_number(owner, NULL, -1, HP_A2A3_MAX_NUMBER, &core->thread, error))
            return false;
    }
    return true;
}

/* An older capture gives only the types of the cores that ran something. The length of its
 * core_to_thread tells the rest, if those fit the chip's numbering. */
static void infer_core_types(hp_a2a3_draft *draft, size_t count) {
    size_t clusters = count / HP_A2A3_CLUSTER_CORES;
    hp_a2a3_core *cores = draft->cores.items;
    if (count != draft->cores.count || count % HP_A2A3_CLUSTER_CORES != 0)
        return;
    for (size_t id = 0; id < count; id++)
        if (cores[id].known && cores[id].is_vector != (id >= clusters))
            return;
    for (size_t id = 0; id < count; id++) {
        cores[id].known = true;
        cores[id].is_vector = id >= clusters;
    }
}

typedef struct {
    int64_t start;
    int64_t end;
    uint32_t thread;
} dispatch_phase;

static int by_thread_and_start(const void *left, const void *right) {
    const dispatch_phase *a = left;
    const dispatch_phase *b = right;
    if (a->thread != b->thread)
        return a->thread < b->thread ? -1 : 1;
    return (a->start > b->start) - (a->start < b->start);
}

static int by_time(const void *key, const void *item) {
    int64_t time = *(const int64_t *)key;
    const dispatch_phase *phase = item;
    return (time > phase->end) - (time < phase->start);
}

/* Gives one thread the cores of which its phases cover more dispatches than any before it did. */
static void claim_cores(hp_a2a3_draft *draft, const dispatch_phase *phases, size_t count,
                        uint64_t *votes, uint64_t *best_votes) {
    for (size_t row = 0; row < draft->run_count; row++) {
        const hp_span *run = hp_a2a3_run(draft, row);
        votes[run->lane] += bsearch(&run->dispatch, phases, count, sizeof *phases, by_time) != NULL;
    }
    for (size_t id = 0; id < draft->cores.count; votes[id++] = 0) {
        if (votes[id] > best_votes[id]) {
            best_votes[id] = votes[id];
            draft->cores.items[id].thread = phases->thread;
        }
    }
}

static bool infer_owners(hp_a2a3_draft *draft, hp_error *error) {
    for (size_t id = 0; id < draft->cores.count; id++)
        if (draft->cores.items[id].thread != HP_NONE)
            return true;
    HP_VEC(dispatch_phase) phases = {0};
    uint64_t *votes = calloc(2 * draft->cores.count + 1, sizeof *votes);
    bool ok = votes != NULL;
    for (size_t i = 0; ok && i < draft->store->spans.count; i++) {
        const hp_span *span = &draft->store->spans.items[i];
        if (span->kind == HP_SPAN_PHASE && span->name == draft->words.dispatch && !span->cut &&
            span->lane < HP_A2A3_CONTROL_THREADS)
            ok = hp_vec_push(&phases, (dispatch_phase){span->start, span->end, span->lane});
    }
    if (ok && phases.count > 0)
        qsort(phases.items, phases.count, sizeof *phases.items, by_thread_and_start);
    for (size_t first = 0, end = 0; ok && first < phases.count; first = end) {
        while (end < phases.count && phases.items[end].thread == phases.items[first].thread)
            end++;
        claim_cores(draft, phases.items + first, end - first, votes, votes + draft->cores.count);
    }
    free(votes);
    hp_vec_free(&phases);
    return ok || hp_fail_memory(error);
}

bool hp_a2a3_read_cores(hp_a2a3_draft *draft, hp_error *error) {
    const hp_json *owners =
        hp_json_get(draft->metadata ? draft->metadata : draft->root, "core_to_thread");
    if ((draft->metadata && !read_core_types(draft, error)) ||
        (owners && !read_owners(draft, owners, error)))
        return false;
    if (owners && !draft->metadata)
        infer_core_types(draft, owners->size);
    /* The first vector core's id is the number of clusters. */
    uint32_t clusters = 0;
    while (clusters < draft->cores.count && !draft->cores.items[clusters].is_vector)
        clusters++;
    for (uint32_t id = 0; id < draft->cores.count; id++)
        draft->cores.items[id].slot = hp_a2a3_slot(id, draft->cores.items[id].is_vector, clusters);
    return draft->notes || infer_owners(draft, error);
}
