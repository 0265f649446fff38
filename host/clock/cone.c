#include "host/clock/cone.h"

#include <math.h>

/* Rounding must only ever loosen a limit. A host time is itself rounded to 1 ns. */
#define HOST_ROUNDING_NS 1.0
#define RELATIVE_ROUNDING 0x1p-50

double hp_ceiling_of(const hp_fact *fact, const hp_fact *origin) {
    double y = (double)(fact->host_ns - origin->host_ns);
    return (fact->side == HP_LATEST ? y : -y) + HOST_ROUNDING_NS + fabs(y) * RELATIVE_ROUNDING;
}

double hp_hull_between(const hp_corner *left, const hp_corner *right, double x, double curvature) {
    double share = (x - left->x) / (right->x - left->x);
    return left->ceiling + (right->ceiling - left->ceiling) * share +
           curvature * (x - left->x) * (right->x - x) / 2;
}

bool hp_hull_add(hp_hull *hull, hp_corner corner, double curvature) {
    if (corner.ceiling >= HP_NO_CEILING)
        return true;
    if (hull->count > 0 && hull->items[hull->count - 1].x >= corner.x) {
        if (hull->items[hull->count - 1].ceiling <= corner.ceiling)
            return true;
        hull->count--;
    }
    for (; hull->count >= 2; hull->count--) {
        const hp_corner *last = &hull->items[hull->count - 1];
        if (last->ceiling < hp_hull_between(last - 1, &corner, last->x, curvature))
            break;
    }
    return hp_vec_push(hull, corner);
}

void hp_cone_start(hp_cone *cone, double shortest_period, double longest_period) {
    cone->x = 0;
    for (int side = HP_EARLIEST; side <= HP_LATEST; side++) {
        hp_cone_edge *edge = &cone->edges[side];
        edge->ceiling = HP_NO_CEILING;
        edge->slope = edge->steepest = side == HP_LATEST ? longest_period : -shortest_period;
        edge->hull.count = edge->pivot = 0;
    }
}

void hp_cone_free(hp_cone *cone) {
    hp_vec_free(&cone->edges[HP_EARLIEST].hull);
    hp_vec_free(&cone->edges[HP_LATEST].hull);
}

static double lesser(double a, double b) {
    return a < b ? a : b;
}

/* The slope, at the cone's x, of the curve that starts on the other side's corner, bends as hard
 * as it may, and ends on this edge. No curve that meets both limits can overtake it later. */
static double slope_from(const hp_cone *cone, const hp_cone_edge *edge, const hp_corner *corner) {
    double run = cone->x - corner->x;
    if (run <= 0)
        return edge->steepest;
    return (edge->ceiling + corner->ceiling) / run + cone->curvature * run / 2;
}

/* Any corner gives a valid slope, and the best one only moves on as x grows. */
static void aim(hp_cone *cone, hp_side side) {
    hp_cone_edge *edge = &cone->edges[side];
    hp_cone_edge *other = &cone->edges[hp_other_side(side)];
    const hp_hull *hull = &other->hull;
    if (hull->count == 0 || edge->ceiling >= HP_NO_CEILING)
        return;
    double slope = slope_from(cone, edge, &hull->items[other->pivot]);
    for (; other->pivot + 1 < hull->count; other->pivot++) {
        const hp_corner *next = &hull->items[other->pivot + 1];
        double next_slope = slope_from(cone, edge, next);
        if (next->x >= cone->x || next_slope > slope)
            break;
        slope = next_slope;
    }
    edge->slope = lesser(slope, edge->steepest);
}

static void advance(hp_cone *cone, double x, double curvature) {
    double run = x - cone->x;
    for (int side = HP_EARLIEST; side <= HP_LATEST; side++) {
        hp_cone_edge *edge = &cone->edges[side];
        if (edge->ceiling >= HP_NO_CEILING)
            continue;
        double rise = lesser(edge->slope + curvature * run / 2, edge->steepest) * run;
        edge->ceiling += rise + (fabs(edge->ceiling) + fabs(rise)) * RELATIVE_ROUNDING;
    }
    cone->x = x;
    cone->curvature = curvature;
}

bool hp_cone_limit(hp_cone *cone, double x, double curvature, hp_side side, double ceiling) {
    advance(cone, x, curvature);
    hp_cone_edge *edge = &cone->edges[side];
    if (!hp_hull_add(&edge->hull, (hp_corner){.x = cone->x, .ceiling = ceiling}, cone->curvature))
        return false;
    if (edge->pivot > 0 && edge->pivot + 1 >= edge->hull.count)
        edge->pivot = edge->hull.count >= 2 ? edge->hull.count - 2 : 0;
    edge->ceiling = lesser(edge->ceiling, ceiling);
    aim(cone, HP_EARLIEST);
    aim(cone, HP_LATEST);
    return true;
}
