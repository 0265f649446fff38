#include "host/clock/clock_map.h"

#include <math.h>

/* Covers rounding a time to the nearest nanosecond, and a bound down to a whole one. */
#define ROUNDING_NS 1.5
#define RELATIVE_ROUNDING 0x1p-48
#define BUCKETS_PER_SEGMENT 4

typedef struct {
    double start;
    double slope;
} line;

/* d ticks in, the bound is the greater of the two lines, plus bend * d * (length - d). */
typedef struct hp_segment {
    int64_t ticks;
    int64_t host_ns;
    double period_ns;
    line early;
    line late;
    double bend;
} segment;

static int64_t whole_bound(double bound_ns) {
    return bound_ns < (double)HP_ALIGN_LIMIT_NS ? (int64_t)bound_ns : HP_ALIGN_LIMIT_NS;
}

int64_t hp_offset_ns(int64_t base_ns, double offset_ns) {
    if (!(offset_ns < (double)(HP_ALIGN_LIMIT_NS - base_ns)))
        return HP_ALIGN_LIMIT_NS;
    if (offset_ns <= (double)(-HP_ALIGN_LIMIT_NS - base_ns))
        return -HP_ALIGN_LIMIT_NS;
    return base_ns + llround(offset_ns);
}

/* Damaged probes can put a knot's limits the wrong way round; its bound then spans both. */
static hp_knot in_order(hp_knot knot) {
    if (knot.early_ns + knot.late_ns < 0)
        return (hp_knot){knot.ticks, knot.host_ns, -knot.late_ns, -knot.early_ns};
    return knot;
}

void hp_clock_map_start(hp_clock_map *map, hp_knot first) {
    map->first = map->last = in_order(first);
}

static hp_knot not_before(hp_knot knot, int64_t host_ns) {
    if (knot.host_ns >= host_ns)
        return knot;
    double moved_ns = (double)(host_ns - knot.host_ns);
    return (hp_knot){knot.ticks, host_ns, knot.early_ns + moved_ns, knot.late_ns - moved_ns};
}

static bool add(hp_clock_map *map, hp_knot knot, bool steady, double curvature) {
    hp_knot from = map->last;
    hp_knot to = map->last = not_before(in_order(knot), from.host_ns);
    if (to.ticks == from.ticks)
        return true;
    double length = hp_ticks_apart(from.ticks, to.ticks);
    double rise_ns = (double)(to.host_ns - from.host_ns);
    segment next = {from.ticks, from.host_ns, rise_ns / length, .bend = curvature / 2};
    if (steady) {
        /* A reading lasts until the next one, so its latest time is that of one tick on. */
        next.early = (line){from.early_ns, (to.early_ns - from.early_ns) / length};
        next.late.slope = (to.late_ns - from.late_ns) / length;
        next.late.start = from.late_ns + next.late.slope + next.period_ns + next.bend * length;
    } else {
        next.early = (line){fmax(from.early_ns, 0), next.period_ns};
        next.late = (line){fmax(to.late_ns, 0) + rise_ns, -next.period_ns};
    }
    double size_ns =
        rise_ns + fabs(from.early_ns) + fabs(from.late_ns) + fabs(to.early_ns) + fabs(to.late_ns);
    double rounding_ns = ROUNDING_NS + size_ns * RELATIVE_ROUNDING;
    next.early.start += rounding_ns;
    next.late.start += rounding_ns;
    return hp_vec_push(&map->segments, next);
}

bool hp_clock_map_add_steady(hp_clock_map *map, hp_knot knot, double curvature) {
    return add(map, knot, true, curvature);
}

bool hp_clock_map_add_doubtful(hp_clock_map *map, hp_knot knot) {
    return add(map, knot, false, 0);
}

static uint64_t bucket_of(const hp_clock_map *map, int64_t ticks) {
    return ((uint64_t)ticks - (uint64_t)map->first.ticks) >> map->shift;
}

bool hp_clock_map_finish(hp_clock_map *map) {
    /* Every segment reads its end from the next, so one more stands at the last knot. */
    segment end = {.ticks = map->last.ticks, .host_ns = map->last.host_ns};
    if (!hp_vec_push(&map->segments, end))
        return false;
    size_t count = map->segments.count;
    while (bucket_of(map, end.ticks) >= BUCKETS_PER_SEGMENT * count)
        map->shift++;
    size_t buckets = bucket_of(map, end.ticks) + 2;
    map->index = calloc(buckets, sizeof *map->index);
    if (!map->index)
        return false;
    size_t holder = 0;
    for (size_t bucket = 1; bucket < buckets; bucket++) {
        while (holder + 1 < count &&
               bucket_of(map, map->segments.items[holder + 1].ticks - 1) < bucket)
            holder++;
        map->index[bucket] = holder;
    }
    return true;
}

void hp_clock_map_free(hp_clock_map *map) {
    hp_vec_free(&map->segments);
    free(map->index);
}

/* `ticks` is at or after the first knot and before the last. */
static inline const segment *segment_at(const hp_clock_map *map, int64_t ticks) {
    const size_t *bucket = &map->index[bucket_of(map, ticks)];
    const segment *found = &map->segments.items[bucket[0]];
    for (size_t choices = bucket[1] - bucket[0] + 1; choices > 1; choices -= choices / 2)
        found += found[choices / 2].ticks <= ticks ? choices / 2 : 0;
    return found;
}

static inline double bound_at(const segment *at, double in, double to_go) {
    double early = at->early.start + at->early.slope * in;
    double late = at->late.start + at->late.slope * in;
    return (early > late ? early : late) + at->bend * in * to_go;
}

/* How much longer than `duration_ns` its ticks take, if the rate falls all the while. That is more
 * than a rising rate can save, and has no end if the counter may come to a stop. */
static double wander_error_ns(double duration_ns, double wander) {
    double squared_rate = 1 - 2 * wander * duration_ns;
    if (squared_rate <= 0)
        return INFINITY;
    return 2 * wander * pow(duration_ns / (1 + sqrt(squared_rate)), 2);
}

static hp_placement place_outside(const hp_clock_map *map, int64_t ticks) {
    bool before = ticks < map->first.ticks;
    const hp_knot *end = before ? &map->first : &map->last;
    const hp_period *period = before ? &map->before : &map->after;
    double distance = hp_ticks_apart(end->ticks, ticks);
    double offset_ns = distance * period->likely;
    double spread =
        fmax(fabs(period->longest - period->likely), fabs(period->likely - period->shortest));
    double longest = period->likely + spread;
    double bound_ns = fmax(end->early_ns, end->late_ns + longest) + spread * distance +
                      wander_error_ns(longest * (distance + 1), map->wander) + ROUNDING_NS +
                      offset_ns * RELATIVE_ROUNDING;
    int64_t host_ns = hp_offset_ns(end->host_ns, before ? -offset_ns : offset_ns);
    return (hp_placement){host_ns, llabs(host_ns) < HP_ALIGN_LIMIT_NS ? whole_bound(bound_ns)
                                                                      : HP_ALIGN_LIMIT_NS};
}

hp_placement hp_clock_map_place(const hp_clock_map *map, int64_t ticks) {
    if (ticks < map->first.ticks || ticks >= map->last.ticks)
        return place_outside(map, ticks);
    const segment *at = segment_at(map, ticks);
    double in = (double)((uint64_t)ticks - (uint64_t)at->ticks);
    double to_go = (double)((uint64_t)at[1].ticks - (uint64_t)ticks);
    /* The offset is never negative, so the cast rounds it, and much sooner than llround. */
    double offset_ns = at->period_ns * in + 0.5;
    int64_t host_ns = at->host_ns + (int64_t)offset_ns;
    return (hp_placement){host_ns < at[1].host_ns ? host_ns : at[1].host_ns,
                          whole_bound(bound_at(at, in, to_go))};
}

/* The bound is the greater of two parabolas, so it peaks at an end or at the top of one. */
static double worst_in(const segment *at, int64_t first_ticks, int64_t last_ticks) {
    double length = hp_ticks_apart(at->ticks, at[1].ticks);
    double from = first_ticks > at->ticks ? hp_ticks_apart(at->ticks, first_ticks) : 0;
    double to = hp_ticks_apart(at->ticks, last_ticks < at[1].ticks ? last_ticks : at[1].ticks - 1);
    double places[] = {from, to, from, from};
    if (at->bend > 0) {
        places[2] = round((length + at->early.slope / at->bend) / 2);
        places[3] = round((length + at->late.slope / at->bend) / 2);
    }
    double worst = 0;
    for (size_t i = 0; i < HP_COUNT(places); i++) {
        double in = fmin(fmax(places[i], from), to);
        worst = fmax(worst, bound_at(at, in, length - in));
    }
    return worst * (1 + RELATIVE_ROUNDING);
}

int64_t hp_clock_map_worst_ns(const hp_clock_map *map, int64_t first_ticks, int64_t last_ticks) {
    /* A ray's bound only grows outward. */
    int64_t worst = hp_clock_map_place(map, first_ticks).bound_ns;
    int64_t next = hp_clock_map_place(map, last_ticks).bound_ns;
    worst = next > worst ? next : worst;
    int64_t from = first_ticks > map->first.ticks ? first_ticks : map->first.ticks;
    if (from >= map->last.ticks)
        return worst;
    for (const segment *at = segment_at(map, from);
         at->ticks <= last_ticks && at->ticks < map->last.ticks; at++) {
        next = whole_bound(worst_in(at, first_ticks, last_ticks));
        worst = next > worst ? next : worst;
    }
    return worst;
}
