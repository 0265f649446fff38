#include "host/clock/band.h"

#include <math.h>

#include "host/clock/cone.h"
#include "host/clock/pieces.h"
#include "host/clock/smooth.h"

#define FACTS_OF_TWO_PROBES 4

/* `next` is the first corner at or beyond x. */
static double ceiling_at(const hp_hull *hull, size_t next, double x, double curvature) {
    if (next < hull->count && hull->items[next].x <= x)
        return hull->items[next].ceiling;
    if (next == 0 || next == hull->count)
        return HP_NO_CEILING;
    return hp_hull_between(&hull->items[next - 1], &hull->items[next], x, curvature);
}

static bool knots_at_corners(hp_band *band, const hp_hull *early, const hp_hull *late) {
    band->knots.count = 0;
    for (size_t e = 0, l = 0; e < early->count || l < late->count;) {
        bool early_first =
            l == late->count || (e < early->count && early->items[e].x < late->items[l].x);
        const hp_corner *corner = early_first ? &early->items[e] : &late->items[l];
        hp_band_knot knot = {
            .ticks = corner->ticks,
            .x = corner->x,
            .earliest_ns = -ceiling_at(early, e, corner->x, band->curvature),
            .latest_ns = ceiling_at(late, l, corner->x, band->curvature),
        };
        if (!hp_vec_push(&band->knots, knot))
            return false;
        e += e < early->count && early->items[e].x <= knot.x;
        l += l < late->count && late->items[l].x <= knot.x;
    }
    return true;
}

static bool find_knots(hp_band *band, const hp_fact *facts, size_t count) {
    hp_hull hulls[2] = {0};
    bool ok = true;
    for (const hp_fact *fact = facts; ok && fact < facts + count; fact++) {
        hp_corner corner = {hp_ticks_apart(facts->ticks, fact->ticks), hp_ceiling_of(fact, facts),
                            fact->ticks};
        ok = hp_hull_add(&hulls[fact->side], corner, band->curvature);
    }
    ok = ok && knots_at_corners(band, &hulls[HP_EARLIEST], &hulls[HP_LATEST]);
    hp_vec_free(&hulls[HP_EARLIEST]);
    hp_vec_free(&hulls[HP_LATEST]);
    return ok;
}

/* A hull knows only its own side. Both sides together also limit the rate, which narrows the band
 * wherever one side's probes are slow, above all at the ends. */
static bool narrow(hp_band *band, hp_cone *cone, bool forward, hp_period allowed) {
    size_t count = band->knots.count;
    hp_side early = forward ? HP_EARLIEST : HP_LATEST;
    hp_side late = hp_other_side(early);
    hp_cone_start(cone, allowed.shortest, allowed.longest);
    for (size_t i = 0; i < count; i++) {
        hp_band_knot *knot = &band->knots.items[forward ? i : count - 1 - i];
        double x = forward ? knot->x : band->knots.items[count - 1].x - knot->x;
        if (!hp_cone_limit(cone, x, band->curvature, early, -knot->earliest_ns) ||
            !hp_cone_limit(cone, x, band->curvature, late, knot->latest_ns))
            return false;
        knot->earliest_ns = -cone->edges[early].ceiling;
        knot->latest_ns = cone->edges[late].ceiling;
    }
    hp_period *onward = forward ? &band->after : &band->before;
    onward->shortest = -cone->edges[HP_EARLIEST].slope;
    onward->longest = cone->edges[HP_LATEST].slope;
    return true;
}

static bool narrow_both_ways(hp_band *band, hp_period allowed) {
    hp_cone cone = {0};
    bool ok = narrow(band, &cone, true, allowed) && narrow(band, &cone, false, allowed);
    hp_cone_free(&cone);
    return ok;
}

/* If a line of this slope fits in the band, finds where the one with most room starts. */
static bool fit_slope(const hp_band *band, double period_ns, double *start_ns) {
    double earliest = -HP_NO_CEILING;
    double latest = HP_NO_CEILING;
    for (size_t i = 0; i < band->knots.count; i++) {
        const hp_band_knot *knot = &band->knots.items[i];
        earliest = fmax(earliest, knot->earliest_ns - period_ns * knot->x);
        latest = fmin(latest, knot->latest_ns - period_ns * knot->x);
    }
    *start_ns = (earliest + latest) / 2;
    return earliest <= latest;
}

static void draw_straight(hp_band *band, double period_ns, double start_ns) {
    /* With a whole start, knots round alike, and whole periods give exact lengths. */
    double middle_ns = round(start_ns + period_ns / 2);
    for (size_t i = 0; i < band->knots.count; i++)
        band->knots.items[i].line_ns = middle_ns + period_ns * band->knots.items[i].x;
    band->before.likely = band->after.likely = period_ns;
}

bool hp_band_fit(hp_band *band, const hp_fact *facts, size_t count, double declared_period_ns,
                 double wander) {
    band->curvature = hp_curvature(wander, hp_facts_period(&facts[0], &facts[count - 1]));
    if (!find_knots(band, facts, count))
        return false;
    double start_ns;
    bool as_declared = fit_slope(band, declared_period_ns, &start_ns);
    if (!narrow_both_ways(band, (hp_period){.longest = HP_LONGEST_PERIOD_NS}))
        return false;
    const hp_band_knot *first = &band->knots.items[0];
    const hp_band_knot *last = &band->knots.items[band->knots.count - 1];
    band->shortest_ns = last->earliest_ns - first->latest_ns;
    band->longest_ns = last->latest_ns - first->earliest_ns;
    if (!as_declared) {
        /* If the rate has no upper limit, the band's middle is flat, and no use as a line. */
        double period_ns = fmax(band->after.longest, 0) / 2;
        if (band->shortest_ns > 0 || !fit_slope(band, period_ns, &start_ns))
            return hp_band_smooth(band);
        draw_straight(band, period_ns, start_ns);
        return true;
    }
    draw_straight(band, declared_period_ns, start_ns);
    if (count > FACTS_OF_TWO_PROBES && band->shortest_ns > 0)
        return true;
    hp_period tolerated = {.shortest = declared_period_ns / (1 + HP_ALIGN_RATE_TOLERANCE),
                           .longest = declared_period_ns / (1 - HP_ALIGN_RATE_TOLERANCE)};
    return narrow_both_ways(band, tolerated);
}

void hp_band_free(hp_band *band) {
    hp_vec_free(&band->knots);
}
