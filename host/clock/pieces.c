#include "host/clock/pieces.h"

#include <math.h>

#include "host/clock/cone.h"

/* Wander is raised rung by rung, from a very good crystal's to ten times an RC oscillator's. */
#define RUNG 4
#define LEAST_WANDER (0.05 * HP_PPM_PER_S)
#define MOST_WANDER (250 * HP_PPM_PER_S)

/* A step costs as much as this many rungs. Too little wander breaks the facts again and again and
 * is cured by a few rungs; a step breaks them once, and hardly any wander hides it. */
#define RUNGS_PER_STEP 2.5

/* A few probes fit some curve by chance, so a piece must outnumber the stretches beside it, or be
 * long. */
#define SHORTEST_PIECE 8
#define LONG_PIECE 128
#define WIDEST_GAP 0.4

/* Sweeps from fact `from` to fact `to`, either way, and stops early if the cone becomes empty. */
static bool sweep(hp_cone *cone, const hp_fact *from, const hp_fact *to, double wander,
                  const hp_fact **stop) {
    bool forward = from <= to;
    hp_cone_start(cone, 0, HP_LONGEST_PERIOD_NS);
    for (const hp_fact *fact = from;; fact += forward ? 1 : -1) {
        /* Backward, y is negated so that it still rises with x, which swaps the sides. */
        hp_side side = forward ? fact->side : hp_other_side(fact->side);
        if (!hp_cone_limit(cone, hp_ticks_apart(from->ticks, fact->ticks),
                           hp_curvature(wander, hp_facts_period(from, fact)), side,
                           hp_ceiling_of(fact, from)))
            return false;
        if (hp_cone_is_empty(cone) || fact == to) {
            *stop = fact;
            return true;
        }
    }
}

/* Lists the runs that end in a fact which breaks them. That fact also starts the next run. */
static bool find_breaks(hp_cone *cone, const hp_facts *facts, double wander,
                        hp_fact_ranges *breaks) {
    const hp_fact *last = &facts->items[facts->count - 1];
    breaks->count = 0;
    for (const hp_fact *from = facts->items, *stop; from < last; from = stop) {
        if (!sweep(cone, from, last, wander, &stop))
            return false;
        hp_fact_range run = {(size_t)(from - facts->items), (size_t)(stop - facts->items)};
        if (hp_cone_is_empty(cone) && !hp_vec_push(breaks, run))
            return false;
    }
    return true;
}

/* Leaves in `breaks` those of the chosen wander. */
static bool choose_wander(hp_cone *cone, const hp_facts *facts, double *wander,
                          hp_fact_ranges *breaks) {
    if (!find_breaks(cone, facts, *wander, breaks))
        return false;
    if (breaks->count == 0)
        return true;
    double most = fmax(MOST_WANDER, *wander * RUNG * RUNG);
    double least_cost = RUNGS_PER_STEP * (double)breaks->count;
    double tried = fmax(*wander, LEAST_WANDER);
    for (int rungs = 1; rungs < least_cost && tried * RUNG <= most; rungs++) {
        tried *= RUNG;
        if (!find_breaks(cone, facts, tried, breaks))
            return false;
        double cost = rungs + RUNGS_PER_STEP * (double)breaks->count;
        if (cost < least_cost) {
            least_cost = cost;
            /* The true wander is above the least that fits, since the band hides some. */
            *wander = tried * RUNG;
        }
    }
    return find_breaks(cone, facts, *wander, breaks);
}

/* A step shows only some time after it happens, and a sweep back from the piece that follows breaks
 * only before it, so the step lies between the two breaks. Leaving out hp_curvature's margin makes
 * sure that a run which only just broke one way also breaks the other way. */
static bool narrow_breaks(hp_cone *cone, const hp_facts *facts, double wander,
                          hp_fact_ranges *breaks) {
    double bare_wander = wander / hp_curvature(1, 1);
    size_t piece_end = facts->count - 1;
    for (size_t i = breaks->count; i-- > 0;) {
        hp_fact_range *run = &breaks->items[i];
        const hp_fact *first = &facts->items[run->first];
        const hp_fact *last = &facts->items[run->last];
        const hp_fact *stop;
        if (!sweep(cone, &facts->items[piece_end], first, bare_wander, &stop))
            return false;
        /* Without the margin, the piece that follows may break by itself. */
        if (stop >= last && !sweep(cone, last, first, bare_wander, &stop))
            return false;
        piece_end = run->first = (size_t)(stop - facts->items);
    }
    return true;
}

/* A lone fact limits one side only, so a second step could hide right next to it. */
static void widen_by_a_probe(hp_fact_ranges *stretches, size_t fact_count) {
    for (size_t i = 0; i < stretches->count; i++) {
        hp_fact_range *stretch = &stretches->items[i];
        stretch->first = stretch->first > 2 ? stretch->first - 2 : 0;
        stretch->last = stretch->last + 2 < fact_count ? stretch->last + 2 : fact_count - 1;
    }
}

/* Only a request and a later reply keep a piece from lasting for ever. */
static bool has_an_end(const hp_fact *first, const hp_fact *last) {
    while (first < last && first->side != HP_EARLIEST)
        first++;
    while (first < last && last->side != HP_LATEST)
        last--;
    return first->ticks < last->ticks;
}

/* A step in a gap that makes up most of a short piece would pass for another rate. */
static bool is_evenly_probed(const hp_fact *first, const hp_fact *last) {
    if (last - first >= LONG_PIECE)
        return true;
    double widest_gap = WIDEST_GAP * hp_ticks_apart(first->ticks, last->ticks);
    for (const hp_fact *fact = first; fact < last; fact++)
        if (hp_ticks_apart(fact[0].ticks, fact[1].ticks) > widest_gap)
            return false;
    return true;
}

static bool is_pinned_down(const hp_facts *facts, size_t first, size_t last) {
    return first < last && has_an_end(&facts->items[first], &facts->items[last]) &&
           is_evenly_probed(&facts->items[first], &facts->items[last]);
}

static void absorb_loose_pieces(hp_fact_ranges *stretches, const hp_facts *facts) {
    hp_fact_range *items = stretches->items;
    size_t count = 1;
    for (size_t i = 1; i < stretches->count; i++) {
        if (is_pinned_down(facts, items[count - 1].last, items[i].first))
            items[count++] = items[i];
        else
            items[count - 1].last = items[i].last;
    }
    stretches->count = count;
    if (!is_pinned_down(facts, 0, items[0].first))
        items[0].first = 0;
    if (!is_pinned_down(facts, items[count - 1].last, facts->count - 1))
        items[count - 1].last = facts->count - 1;
}

static bool is_trusted(size_t piece_size, const hp_fact_range *beside) {
    return piece_size >= LONG_PIECE ||
           (piece_size >= SHORTEST_PIECE && piece_size > beside->last - beside->first);
}

static void absorb_short_pieces(hp_fact_ranges *stretches, size_t fact_count) {
    hp_fact_range *items = stretches->items;
    size_t count = 0;
    for (size_t i = 0; i < stretches->count; i++) {
        hp_fact_range next = items[i];
        for (; count > 0; count--) {
            size_t piece_size = next.first - items[count - 1].last + 1;
            if (is_trusted(piece_size, &items[count - 1]) && is_trusted(piece_size, &next))
                break;
            next.first = items[count - 1].first;
        }
        items[count++] = next;
    }
    stretches->count = count;
    if (!is_trusted(items[0].first + 1, &items[0]))
        items[0].first = 0;
    if (!is_trusted(fact_count - items[count - 1].last, &items[count - 1]))
        items[count - 1].last = fact_count - 1;
}

bool hp_find_stretches(const hp_facts *facts, double *wander, hp_fact_ranges *stretches) {
    hp_cone cone = {0};
    bool ok = choose_wander(&cone, facts, wander, stretches);
    if (ok && stretches->count > 0) {
        ok = narrow_breaks(&cone, facts, *wander, stretches);
        widen_by_a_probe(stretches, facts->count);
        absorb_loose_pieces(stretches, facts);
        absorb_short_pieces(stretches, facts->count);
    }
    hp_cone_free(&cone);
    return ok;
}
