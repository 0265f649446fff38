#include "host/clock/facts.h"

typedef struct {
    const hp_probe *probes;
    size_t *kept; /* indices of probes, rising */
    size_t count;
} selection;

typedef int64_t (*probe_key)(const hp_probe *probe);

static int64_t sent_of(const hp_probe *probe) {
    return probe->sent_ns;
}

static int64_t received_of(const hp_probe *probe) {
    return probe->received_ticks;
}

static int64_t replied_of(const hp_probe *probe) {
    return probe->replied_ticks;
}

static const hp_probe *probe_at(const selection *chosen, size_t position) {
    return &chosen->probes[chosen->kept[position]];
}

static bool is_possible(const hp_probe *probe) {
    return -HP_ALIGN_LIMIT_NS < probe->sent_ns && probe->sent_ns <= probe->returned_ns &&
           probe->returned_ns < HP_ALIGN_LIMIT_NS &&
           probe->received_ticks <= probe->replied_ticks && probe->replied_ticks < INT64_MAX;
}

static bool is_in_order(const selection *chosen, probe_key key) {
    for (size_t i = 1; i < chosen->count; i++)
        if (key(probe_at(chosen, i)) < key(probe_at(chosen, i - 1)))
            return false;
    return true;
}

/* Keeps the longest subsequence whose keys never fall, so that one wild value costs one probe and
 * not all that follow it. */
static bool keep_in_order(selection *chosen, probe_key key) {
    if (is_in_order(chosen, key))
        return true;
    size_t *ends = calloc(chosen->count, 2 * sizeof *ends); /* of the best run of each length */
    if (!ends)
        return false;
    size_t *previous = ends + chosen->count;
    size_t longest = 0;
    for (size_t i = 0; i < chosen->count; i++) {
        size_t low = 0;
        for (size_t high = longest; low < high;) {
            size_t middle = low + (high - low) / 2;
            if (key(probe_at(chosen, ends[middle])) <= key(probe_at(chosen, i)))
                low = middle + 1;
            else
                high = middle;
        }
        previous[i] = low > 0 ? ends[low - 1] : 0;
        ends[low] = i;
        longest += low == longest;
    }
    for (size_t i = longest - 1; i > 0; i--)
        ends[i - 1] = previous[ends[i]];
    for (size_t i = 0; i < longest; i++)
        chosen->kept[i] = chosen->kept[ends[i]];
    chosen->count = longest;
    free(ends);
    return true;
}

/* A counter that jumps back gives some readings twice, and ordering has then left a run of probes
 * out. Dropping the neighbours that share the run's readings, and one more each way, puts all such
 * readings in one gap, which is then found as a step. A run of n probes overlaps about n others,
 * so no more go, however wild its values. */
static void drop_repeated_readings(selection *chosen) {
    size_t count = 1;
    for (size_t next = 1; next < chosen->count; next++) {
        size_t first = chosen->kept[count - 1] + 1;
        size_t run = 0;
        int64_t lowest = INT64_MAX;
        int64_t highest = INT64_MIN;
        for (size_t i = first; i < chosen->kept[next]; i++) {
            const hp_probe *probe = &chosen->probes[i];
            if (!is_possible(probe))
                continue;
            run++;
            lowest = probe->received_ticks < lowest ? probe->received_ticks : lowest;
            highest = probe->received_ticks > highest ? probe->received_ticks : highest;
        }
        bool overlaps = run > 0;
        for (size_t spare = run + 3; overlaps && spare > 0 && count > 1; spare--)
            overlaps = probe_at(chosen, --count)->received_ticks >= lowest;
        overlaps = run > 0;
        for (size_t spare = run + 3; overlaps && spare > 0 && next + 1 < chosen->count; spare--)
            overlaps = probe_at(chosen, next++)->received_ticks <= highest;
        chosen->kept[count++] = chosen->kept[next];
    }
    chosen->count = count;
}

/* A request arrives before the tick in which it is read has ended, hence the + 1. */
static void merge_facts(const selection *chosen, hp_fact *facts) {
    size_t requests = 0;
    for (size_t replies = 0; replies < chosen->count; replies++) {
        const hp_probe *reply = probe_at(chosen, replies);
        for (; requests < chosen->count; requests++) {
            const hp_probe *request = probe_at(chosen, requests);
            if (request->received_ticks >= reply->replied_ticks)
                break;
            *facts++ = (hp_fact){request->received_ticks + 1, request->sent_ns, HP_EARLIEST};
        }
        *facts++ = (hp_fact){reply->replied_ticks, reply->returned_ns, HP_LATEST};
    }
    for (; requests < chosen->count; requests++) {
        const hp_probe *request = probe_at(chosen, requests);
        *facts++ = (hp_fact){request->received_ticks + 1, request->sent_ns, HP_EARLIEST};
    }
}

bool hp_facts_from_probes(const hp_probe *probes, size_t count, hp_facts *facts, size_t *rejected) {
    selection chosen = {probes, calloc(count + 1, sizeof(size_t)), 0};
    if (!chosen.kept)
        return false;
    for (size_t i = 0; i < count; i++)
        if (is_possible(&probes[i]))
            chosen.kept[chosen.count++] = i;
    bool ok = keep_in_order(&chosen, sent_of) && keep_in_order(&chosen, received_of) &&
              keep_in_order(&chosen, replied_of);
    *rejected = count - chosen.count;
    if (ok && chosen.count > 0) {
        drop_repeated_readings(&chosen);
        ok = hp_vec_resize(facts, 2 * chosen.count);
        if (ok)
            merge_facts(&chosen, facts->items);
    }
    free(chosen.kept);
    return ok;
}
