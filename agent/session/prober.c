#include "agent/session/prober.h"

#include "host/clock/ticks.h"

enum {
    HURRIED_PER_CLOCK = 8,
    BOUND_PROBES = 10,
};

static const int64_t MIN_INTERVAL_NS = 2 * HP_NS_PER_MS;
static const int64_t MAX_INTERVAL_NS = 100 * HP_NS_PER_MS;
static const int64_t PATIENCE_NS = 200 * HP_NS_PER_MS;
static const double MAX_HOLD_S = 1e-3;

void hp_prober_init(hp_prober *prober, uint64_t seed, int64_t ns_per_byte) {
    *prober = (hp_prober){.random = {seed}, .ns_per_byte = ns_per_byte};
    /* Late replies to an earlier host's probes must not pass for ours. */
    prober->next_probe = (uint32_t)hp_random_below(&prober->random, 1 << 20);
}

void hp_prober_restart(hp_prober *prober, int64_t now_ns) {
    prober->began_ns = prober->next_ns = now_ns;
    prober->recent_count = 0;
    prober->hurried = HURRIED_PER_CLOCK;
}

void hp_prober_hurry(hp_prober *prober, const hp_boot *boot, int64_t now_ns) {
    prober->hurried = HURRIED_PER_CLOCK * (uint32_t)boot->clocks.count;
    prober->next_ns = now_ns;
}

size_t hp_prober_next(hp_prober *prober, const hp_boot *boot, int64_t now_ns, uint8_t *frame,
                      size_t capacity) {
    if (now_ns < prober->next_ns)
        return 0;
    prober->next_ns = now_ns + PATIENCE_NS;
    if (boot->clocks.count == 0)
        return 0;
    uint32_t clock = prober->next_clock++ % (uint32_t)boot->clocks.count;
    double hold_ticks =
        hp_random_unit(&prober->random) * MAX_HOLD_S * (double)boot->clocks.items[clock].tick_hz;
    hp_wire_Probe probe = {
        .probe = prober->next_probe++,
        .clock = clock,
        .hold_ticks = hold_ticks < UINT32_MAX ? (uint32_t)hold_ticks : 0,
    };
    size_t size =
        hp_frame_make(frame, capacity, hp_wire_Kind_KIND_PROBE, hp_wire_Probe_fields, &probe);
    prober->sent[probe.probe % HP_PROBES_IN_FLIGHT] =
        (struct hp_sent_probe){probe.probe, now_ns, size};
    prober->clock_count = (uint32_t)boot->clocks.count;
    return size;
}

static void plan_next(hp_prober *prober, int64_t sent_ns, int64_t now_ns) {
    int64_t interval_ns = (now_ns - prober->began_ns) / 16;
    interval_ns = interval_ns < MIN_INTERVAL_NS ? MIN_INTERVAL_NS : interval_ns;
    interval_ns = interval_ns > MAX_INTERVAL_NS ? MAX_INTERVAL_NS : interval_ns;
    double share = (0.5 + hp_random_unit(&prober->random)) / prober->clock_count;
    prober->hurried -= prober->hurried > 0;
    prober->next_ns = prober->hurried ? now_ns : sent_ns + (int64_t)((double)interval_ns * share);
}

static void remember(hp_prober *prober, const hp_stored_Probe *probe) {
    if (prober->recent_count == HP_RECENT_PROBES) {
        prober->recent_count /= 2;
        memcpy(prober->recent, prober->recent + prober->recent_count,
               prober->recent_count * sizeof *prober->recent);
    }
    int64_t ticks = (int64_t)probe->received_ticks;
    prober->recent[prober->recent_count++] =
        (hp_probe){probe->sent_ns, ticks, ticks + probe->held_ticks, probe->returned_ns};
}

bool hp_prober_take(hp_prober *prober, const hp_frame *reply, size_t bytes_after, int64_t now_ns,
                    hp_stored_Probe *probe) {
    hp_wire_ProbeReply message;
    if (!hp_frame_decode(reply, hp_wire_ProbeReply_fields, &message) ||
        message.received_ticks > HP_MAX_TICKS)
        return false;
    struct hp_sent_probe *sent = &prober->sent[message.probe % HP_PROBES_IN_FLIGHT];
    if (sent->size == 0 || sent->probe != message.probe)
        return false;
    int64_t out_bytes = (int64_t)sent->size;
    int64_t back_bytes = (int64_t)(reply->size + HP_FRAME_OVERHEAD + bytes_after);
    /* A virtual machine's serial port is faster than its baud rate says. */
    if ((out_bytes + back_bytes) * prober->ns_per_byte > now_ns - sent->sent_ns)
        prober->ns_per_byte = 0;
    *probe = (hp_stored_Probe){
        .boot_id = message.boot_id,
        .clock = message.clock,
        .sent_ns = sent->sent_ns + out_bytes * prober->ns_per_byte,
        .received_ticks = message.received_ticks,
        .held_ticks = message.held_ticks,
        .returned_ns = now_ns - back_bytes * prober->ns_per_byte,
    };
    sent->size = 0;
    if (message.probe + 1 == prober->next_probe)
        plan_next(prober, sent->sent_ns, now_ns);
    if (message.clock == 0)
        remember(prober, probe);
    return true;
}

int64_t hp_prober_bound_ns(const hp_prober *prober, const hp_boot *boot) {
    size_t count = prober->recent_count;
    if (count == 0 || boot->clocks.count == 0 || boot->clocks.items[0].tick_hz == 0)
        return -1;
    const hp_stream_clock *clock = &boot->clocks.items[0];
    hp_error ignored;
    hp_alignment *alignment =
        hp_align(prober->recent, count, clock->tick_hz, clock->wander_ppm_per_s, &ignored);
    if (!alignment)
        return -1;
    const hp_probe *first = &prober->recent[count > BOUND_PROBES ? count - BOUND_PROBES : 0];
    int64_t bound_ns = hp_alignment_worst_ns(alignment, first->received_ticks,
                                             prober->recent[count - 1].replied_ticks);
    hp_alignment_free(alignment);
    return bound_ns;
}
