/* Generation G's host_build_graph runtime submits on the host, so its envelopes have a clock of
 * their own. A probe before and one after the run put the device's ticks on it. */
#include "host/base/cell.h"
#include "host/clock/ticks.h"
#include "host/formats/a2a3/draft.h"

enum {
    UPTIME_RESOLUTION_NS = 1000
};

static int64_t round_trip_ns(const hp_probe *probe) {
    return probe->returned_ns - probe->sent_ns;
}

/* Keeps the valid probe with the shortest round trip at each end; its ticks are above 0. */
static bool read_sample(const hp_json *sample, hp_probe best[2], hp_error *error) {
    static const char *const ends[] = {"pre_host_orchestration", "post_device_execution", NULL};
    const int64_t most = HP_A2A3_MAX_TIME;
    hp_probe probe = {0};
    int end = 0;
    if (hp_json_get(sample, "error"))
        return true;
    if (!hp_json_choice(sample, "position", ends, &end, error) ||
        !hp_json_integer(sample, "host_before_ns", 0, most, &probe.sent_ns, error) ||
        !hp_json_integer(sample, "device_cycles", 0, most, &probe.received_ticks, error) ||
        !hp_json_integer(sample, "host_after_ns", 0, most, &probe.returned_ns, error))
        return false;
    probe.replied_ticks = probe.received_ticks;
    if (probe.received_ticks > 0 && round_trip_ns(&probe) >= 0 &&
        (best[end].received_ticks == 0 || round_trip_ns(&probe) < round_trip_ns(&best[end])))
        best[end] = probe;
    return true;
}

/* Widens both probes to the bound, so that their middles are joined by a straight line. */
static bool align(hp_trace_clock *clock, const hp_json *anchors, hp_probe probes[2],
                  hp_error *error) {
    const hp_json *unit = hp_json_get(anchors, "raw_device_timestamp_unit");
    int64_t longest_ns = round_trip_ns(&probes[round_trip_ns(&probes[1]) > round_trip_ns(probes)]);
    clock->bound_ns = (longest_ns + 1) / 2;
    if (unit && strcmp(unit->text, "device_uptime_us") == 0)
        clock->bound_ns += UPTIME_RESOLUTION_NS;
    for (int end = 0; end < 2; end++) {
        int64_t middle_ns = probes[end].sent_ns + round_trip_ns(&probes[end]) / 2;
        probes[end].sent_ns = middle_ns - clock->bound_ns;
        probes[end].returned_ns = middle_ns + clock->bound_ns;
    }
    clock->offset_ns = 0;
    clock->alignment = hp_align(probes, 2, clock->tick_hz, 0, error);
    return clock->alignment != NULL;
}

static bool read_losses(hp_a2a3_draft *draft, hp_error *error) {
    const hp_json *capture = hp_json_get(draft->metadata, "host_capture");
    const hp_json *dropped = hp_json_get(capture, "dropped_records");
    const hp_json *status = hp_json_get(capture, "status");
    int64_t count = 0;
    if (dropped && !hp_json_integer(dropped, NULL, 0, INT32_MAX, &count, error))
        return false;
    draft->trace->lost_events += (uint64_t)count;
    if (!status || strcmp(status->text, "complete") == 0)
        return true;
    draft->trace->complete = false;
    return hp_trace_warn(draft->trace, error, "%s: the host's part of the capture is \"%s\"",
                         hp_trace_path(draft->trace), hp_cell_show(hp_cell_of(status->text)).text);
}

bool hp_a2a3_align_with_host(hp_a2a3_draft *draft, hp_error *error) {
    hp_trace *trace = draft->trace;
    if (!read_losses(draft, error))
        return false;
    if (!draft->has_host_times)
        return true;
    const hp_json *anchors = hp_json_get(draft->metadata, "clock_anchors");
    const hp_json *samples = hp_json_get(anchors, "samples");
    hp_probe probes[2] = {0};
    for (const hp_json *sample = samples ? samples->first : NULL; sample; sample = sample->next)
        if (!read_sample(sample, probes, error))
            return false;
    hp_a2a3_range device = hp_a2a3_range_of(draft->store, HP_A2A3_DEVICE_CLOCK);
    hp_a2a3_range host = hp_a2a3_range_of(draft->store, HP_A2A3_HOST_CLOCK);
    hp_trace_clock *clock = &trace->clocks.items[HP_A2A3_DEVICE_CLOCK];
    if (probes[0].received_ticks > 0 && probes[0].received_ticks <= device.first &&
        device.last <= probes[1].received_ticks &&
        probes[0].received_ticks < probes[1].received_ticks &&
        probes[0].returned_ns <= probes[1].returned_ns)
        return align(clock, anchors, probes, error);
    clock->offset_ns = host.last - hp_ticks_to_ns(device.first, clock->tick_hz);
    return hp_trace_warn(trace, error,
                         "%s: the clock anchors do not enclose the run, so the device's events are "
                         "unaligned and just follow the host's",
                         hp_trace_path(trace));
}
