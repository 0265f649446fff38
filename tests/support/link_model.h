/* A device clock and a link in simulated time, so that alignment can be judged against the truth.
 * docs/clocks.md lists the parameters. All times are on the host's clock, which starts at 0. */
#ifndef TEST_LINK_MODEL_H
#define TEST_LINK_MODEL_H

#include "host/base/random.h"
#include "host/clock/align.h"

/* At `at_s` the counter stops for `halt_s`, then skips `jump_s` and runs `speed_change` faster
 * (-0.5 is half the first rate). All zero: nothing happens. */
typedef struct {
    double at_s;
    double halt_s;
    double jump_s;
    double speed_change;
} clock_upset;

typedef struct {
    double hz;         /* the true mean rate */
    double wander_ppm; /* the rate swings by this either way, as a sine */
    double wander_period_s;
    double wander_phase;
    int64_t first_ticks; /* the reading at time 0 */
    const clock_upset *upsets;
    size_t upset_count;
} clock_model;

int64_t clock_model_ticks(const clock_model *clock, int64_t host_ns);

/* A message is queued, waits for a frame, travels, and may be stalled. */
typedef struct {
    double fixed_us;
    double jitter_us; /* the mean of an exponential delay */
    double frame_us;
    double queue_share; /* of messages, which wait behind trace data */
    double queue_us;    /* for up to this long */
} path_model;

typedef struct {
    const char *name;
    path_model request;
    path_model reply;
    double answer_us; /* the device replies after a random delay of up to this */
    double stall_share;
    double stall_us; /* the scale of a Pareto delay of shape 1.5 */
} link_model;

extern const link_model link_usb_full_speed, link_usb_high_speed, link_uart_16_ms, link_uart_1_ms,
    link_lan, link_wifi;

/* Sends `count` probes, each at a random time in its share of `from_s` to `to_s`, but never before
 * the last one is back. */
void link_model_probe(const link_model *link, const clock_model *clock, double from_s, double to_s,
                      hp_probe *probes, size_t count, hp_random *random);

#endif
