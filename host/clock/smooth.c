/* A smoothing spline through the middle of the band. The line minimises the integral of
 *
 *     (distance from the middle / width)^2 + STIFFNESS * (bend / most bend allowed)^2
 *
 * so it averages over about sqrt(width / curvature) ticks, on any link and with any clock. One pass
 * forward carries the least cost so far as a quadratic in height and slope; one pass back reads the
 * line off. Heights count from the chord, which keeps them small. */
#include "host/clock/smooth.h"

#include <math.h>

/* Ten times stiffer, the line lags the wander on a quick link. */
#define STIFFNESS 0.003

/* yy y^2 + 2 ys y s + ss s^2 - 2 (y_term y + s_term s), for height y and slope s. */
typedef struct {
    double yy, ys, ss;
    double y_term, s_term;
} cost;

/* Gives the best slope before a knot: keep * (slope after it) + by_height * height + constant. */
typedef struct {
    double keep, by_height, constant;
} turn;

static double middle_ns(const hp_band_knot *knot) {
    return (knot->earliest_ns + knot->latest_ns) / 2;
}

static void run_on(cost *sum, double run) {
    sum->ss += run * (run * sum->yy - 2 * sum->ys);
    sum->ys -= run * sum->yy;
    sum->s_term -= run * sum->y_term;
}

/* Lets the slope change, at a cost of change^2 / freedom. */
static turn allow_turn(cost *sum, double freedom) {
    double keep = 1 / (1 + freedom * sum->ss);
    turn best = {keep, -keep * freedom * sum->ys, keep * freedom * sum->s_term};
    sum->yy += best.by_height * sum->ys;
    sum->y_term -= best.constant * sum->ys;
    sum->ys *= keep;
    sum->ss *= keep;
    sum->s_term *= keep;
    return best;
}

static cost sum_forward(const hp_band *band, double chord_slope, turn *turns) {
    const hp_band_knot *knots = band->knots.items;
    size_t count = band->knots.count;
    cost sum = {0};
    for (size_t i = 0; i < count; i++) {
        double before = i > 0 ? knots[i].x - knots[i - 1].x : 0;
        double after = i + 1 < count ? knots[i + 1].x - knots[i].x : 0;
        double width = fmax(knots[i].latest_ns - knots[i].earliest_ns, 1);
        double weight = (before + after) / (width * width);
        run_on(&sum, before);
        sum.yy += weight;
        sum.y_term += weight * (middle_ns(&knots[i]) - chord_slope * knots[i].x);
        turns[i] =
            allow_turn(&sum, (before + after) / 4 * band->curvature * band->curvature / STIFFNESS);
    }
    return sum;
}

/* NaN, from a band with no length, gives `low`. */
static double clamp(double value, double low, double high) {
    return fmin(fmax(value, low), high);
}

static void set_likely(hp_period *period, double slope) {
    period->likely = fmax(clamp(slope, period->shortest, period->longest), 0);
}

bool hp_band_smooth(hp_band *band) {
    hp_band_knot *knots = band->knots.items;
    size_t last = band->knots.count - 1;
    turn *turns = calloc(last + 1, sizeof *turns);
    if (!turns)
        return false;
    double chord_slope = (middle_ns(&knots[last]) - middle_ns(&knots[0])) / fmax(knots[last].x, 1);
    cost sum = sum_forward(band, chord_slope, turns);

    double determinant = sum.yy * sum.ss - sum.ys * sum.ys;
    double height = (sum.y_term * sum.ss - sum.s_term * sum.ys) / determinant;
    double slope = (sum.s_term * sum.yy - sum.y_term * sum.ys) / determinant;
    set_likely(&band->after, chord_slope + slope);
    for (size_t i = last + 1; i-- > 0;) {
        hp_band_knot *knot = &knots[i];
        knot->line_ns = clamp(height + chord_slope * knot->x, knot->earliest_ns, knot->latest_ns) +
                        chord_slope / 2;
        slope = turns[i].keep * slope + turns[i].by_height * height + turns[i].constant;
        height -= i > 0 ? slope * (knot->x - knots[i - 1].x) : 0;
    }
    set_likely(&band->before, chord_slope + slope);
    free(turns);
    return true;
}
