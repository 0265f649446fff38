/* Alignment error against known truth on simulated links, beside least squares and the plain
 * convex-hull band; then speed. docs/clocks.md describes the models. */
#include <math.h>
#include <stdio.h>
#include <time.h>

#include "host/base/vec.h"
#include "host/clock/align.h"
#include "tests/support/bench.h"
#include "tests/support/link_model.h"

#define TICK_HZ 100000000
#define NS_PER_TICK (1e9 / TICK_HZ)
#define WANDER_PPM_PER_S 0.2
#define RUN_S 600
#define PROBES_PER_S 10
#define MARGIN_S 2
#define SEEDS 10
#define EVENTS_PER_BOOT 3000
#define EVENTS ((size_t)SEEDS * 2 * EVENTS_PER_BOOT)
#define MOST_PROBES ((size_t)RUN_S * PROBES_PER_S)
#define TIMED_CALLS 10000000

typedef struct {
    const link_model *link;
    double error_target_us;
    double bound_target_us; /* 0: none */
} row;

enum {
    OUR_ERROR,
    OUR_BOUND,
    LINE_ERROR,
    BAND_ERROR,
    BAND_BOUND,
    FIGURES
};

typedef struct {
    double ns[FIGURES][EVENTS];
    size_t events;
    size_t escapes;
    size_t steps;
} results;

typedef struct {
    double x, y;
} point;

static hp_alignment *align_or_exit(const hp_probe *probes, size_t count) {
    hp_error error;
    hp_alignment *alignment = hp_align(probes, count, TICK_HZ, WANDER_PPM_PER_S, &error);
    if (!alignment) {
        fprintf(stderr, "%s\n", error.message);
        exit(2);
    }
    return alignment;
}

/* The first peer: one least-squares line through the middles of the round trips. */
typedef struct {
    point mean;
    double slope;
} line;

static point middle_of(const hp_probe *probe) {
    return (point){(double)(probe->received_ticks + probe->replied_ticks) / 2,
                   (double)(probe->sent_ns + probe->returned_ns) / 2};
}

static line least_squares(const hp_probe *probes, size_t count) {
    point mean = {0, 0};
    for (size_t i = 0; i < count; i++) {
        mean.x += middle_of(&probes[i]).x / (double)count;
        mean.y += middle_of(&probes[i]).y / (double)count;
    }
    double xx = 0;
    double xy = 0;
    for (size_t i = 0; i < count; i++) {
        point middle = middle_of(&probes[i]);
        xx += (middle.x - mean.x) * (middle.x - mean.x);
        xy += (middle.x - mean.x) * (middle.y - mean.y);
    }
    return (line){mean, xy / xx};
}

/* The second peer: the plain band. One edge is the hull of the replies (sign 1), and the other
 * that of the requests (sign -1). */
typedef struct {
    double sign;
    point corners[MOST_PROBES];
    size_t count;
} band_edge;

static double bend_ns(double ticks) {
    return WANDER_PPM_PER_S * 1e-15 * pow(ticks * NS_PER_TICK, 2) / 2;
}

static double between(const point *a, const point *b, double x) {
    return a->y + (b->y - a->y) * (x - a->x) / (b->x - a->x);
}

static void band_edge_fit(band_edge *edge, double sign, const hp_probe *probes, size_t count) {
    edge->sign = sign;
    edge->count = 0;
    for (size_t i = 0; i < count; i++) {
        double x = (double)(sign > 0 ? probes[i].replied_ticks : probes[i].received_ticks);
        double ns = (double)(sign > 0 ? probes[i].returned_ns : probes[i].sent_ns);
        point next = {x, sign * ns + bend_ns(x)};
        for (; edge->count >= 2; edge->count--) {
            const point *last = &edge->corners[edge->count - 1];
            if (last->y < between(last - 1, &next, last->x))
                break;
        }
        edge->corners[edge->count++] = next;
    }
}

static double band_edge_at(const band_edge *edge, double ticks) {
    const point *next = &edge->corners[1];
    while (next < &edge->corners[edge->count - 1] && next->x < ticks)
        next++;
    return edge->sign * (between(next - 1, next, ticks) - bend_ns(ticks));
}

static void run_boot(const link_model *link, double length_s, hp_random *random, results *out) {
    static hp_probe probes[MOST_PROBES];
    static band_edge early;
    static band_edge late;
    clock_model clock = {.hz = TICK_HZ * (1 + 40e-6), .wander_ppm = 2};
    clock.wander_period_s = 100 + 200 * hp_random_unit(random);
    clock.wander_phase = 2 * M_PI * hp_random_unit(random);
    size_t count = (size_t)(length_s * PROBES_PER_S);
    link_model_probe(link, &clock, 0, length_s, probes, count, random);

    hp_alignment *alignment = align_or_exit(probes, count);
    line fit = least_squares(probes, count);
    band_edge_fit(&early, -1, probes, count);
    band_edge_fit(&late, 1, probes, count);
    for (size_t i = 0; i < EVENTS_PER_BOOT; i++) {
        double truth = round((MARGIN_S + (length_s - 2 * MARGIN_S) * hp_random_unit(random)) * 1e9);
        int64_t ticks = clock_model_ticks(&clock, (int64_t)truth);
        hp_placement ours = hp_alignment_place(alignment, ticks);
        double low = band_edge_at(&early, (double)ticks);
        double high = band_edge_at(&late, (double)ticks);
        size_t n = out->events++;
        out->ns[OUR_ERROR][n] = fabs((double)ours.host_ns - truth);
        out->ns[OUR_BOUND][n] = (double)ours.bound_ns;
        out->ns[LINE_ERROR][n] =
            fabs(fit.mean.y + fit.slope * ((double)ticks - fit.mean.x) - truth);
        out->ns[BAND_ERROR][n] = fabs((low + high) / 2 - truth);
        out->ns[BAND_BOUND][n] = (high - low) / 2;
        out->escapes += out->ns[OUR_ERROR][n] > out->ns[OUR_BOUND][n];
    }
    out->steps += hp_alignment_summarize(alignment).steps;
    hp_alignment_free(alignment);
}

static int by_size(const void *a, const void *b) {
    double difference = *(const double *)a - *(const double *)b;
    return (difference > 0) - (difference < 0);
}

static void measure_link(const row *goal, uint64_t first_seed) {
    static results all;
    all.events = all.escapes = all.steps = 0;
    for (uint64_t seed = first_seed; seed < first_seed + SEEDS; seed++) {
        hp_random random = {seed};
        double reset_s = RUN_S * (0.3 + 0.4 * hp_random_unit(&random));
        run_boot(goal->link, reset_s, &random, &all);
        run_boot(goal->link, RUN_S - reset_s, &random, &all);
    }
    double p99_us[FIGURES];
    for (size_t figure = 0; figure < FIGURES; figure++) {
        qsort(all.ns[figure], EVENTS, sizeof(double), by_size);
        p99_us[figure] = all.ns[figure][EVENTS * 99 / 100] / 1e3;
    }
    char text[100];
    snprintf(text, sizeof text, "Clock alignment: %s", goal->link->name);
    bench_heading(text);
    snprintf(text, sizeof text, "least squares %.0f, plain band %.1f", p99_us[LINE_ERROR],
             p99_us[BAND_ERROR]);
    bench_figure("error, p99", p99_us[OUR_ERROR], "us", BENCH_AT_MOST, goal->error_target_us, text);
    snprintf(text, sizeof text, "plain band %.1f", p99_us[BAND_BOUND]);
    bench_figure("bound, p99", p99_us[OUR_BOUND], "us",
                 goal->bound_target_us > 0 ? BENCH_AT_MOST : BENCH_NO_TARGET, goal->bound_target_us,
                 text);
    bench_figure("truth outside the bound", (double)all.escapes, "events", BENCH_AT_MOST, 0, NULL);
    bench_figure("false steps", (double)all.steps, "steps", BENCH_AT_MOST, 0, NULL);
}

static double cpu_ns(void) {
    return (double)clock() * 1e9 / CLOCKS_PER_SEC;
}

static double placement_cost_ns(const hp_alignment *alignment, int64_t last_ticks, bool in_order) {
    hp_random random = {1};
    int64_t stride = last_ticks / TIMED_CALLS;
    volatile int64_t sink = 0;
    double start_ns = cpu_ns();
    for (int64_t i = 0; i < TIMED_CALLS; i++) {
        int64_t position = in_order ? i : (int64_t)(hp_random_unit(&random) * TIMED_CALLS);
        hp_placement placement = hp_alignment_place(alignment, position * stride);
        sink = placement.host_ns + placement.bound_ns;
    }
    (void)sink;
    return (cpu_ns() - start_ns) / TIMED_CALLS;
}

static void measure_speed(const char *title, size_t count) {
    clock_model clock = {.hz = TICK_HZ * (1 + 40e-6), .wander_ppm = 2, .wander_period_s = 200};
    hp_random random = {1};
    hp_probe *probes = calloc(count, sizeof *probes);
    if (!probes)
        exit(2);
    link_model_probe(&link_usb_high_speed, &clock, 0, (double)count / PROBES_PER_S, probes, count,
                     &random);
    double start_ns = cpu_ns();
    hp_alignment *alignment = align_or_exit(probes, count);
    double align_ns = cpu_ns() - start_ns;
    int64_t last_ticks = probes[count - 1].replied_ticks;
    bench_heading(title);
    bench_figure("aligning, per probe", align_ns / (double)count, "ns", BENCH_NO_TARGET, 0, NULL);
    bench_figure("placing, in order", placement_cost_ns(alignment, last_ticks, true), "ns",
                 BENCH_AT_MOST, 20, NULL);
    bench_figure("placing, at random", placement_cost_ns(alignment, last_ticks, false), "ns",
                 BENCH_NO_TARGET, 0, NULL);
    hp_alignment_free(alignment);
    free(probes);
}

/* An argument, if given, is the first of the seeds. */
int main(int argc, char **argv) {
    static const row rows[] = {
        {&link_usb_high_speed, 25, 60}, {&link_usb_full_speed, 50, 120}, {&link_lan, 30, 150},
        {&link_wifi, 300, 0},           {&link_uart_16_ms, 600, 750},    {&link_uart_1_ms, 300, 0},
    };
    uint64_t first_seed = argc > 1 ? strtoull(argv[1], NULL, 10) : 1;
    for (size_t i = 0; i < HP_COUNT(rows); i++)
        measure_link(&rows[i], first_seed);
    measure_speed("Clock alignment: CPU time, 6,000 probes", MOST_PROBES);
    measure_speed("Clock alignment: CPU time, 1,000,000 probes", 1000000);
    return bench_status();
}
