/* Obeys the host: attach, set level, clock probes and detach. */
#include <pb_decode.h>

#include "frame.h"
#include "internal.h"

static void set_level(hp_device *device, uint32_t level) {
    if (!device->ended)
        hp_set_level(device, level);
}

static void begin_session(hp_device *device, const hp_fw_Attach *attach) {
    if (!device->ever_attached)
        device->boot_id = (device->boot_id ^ attach->nonce) | 1;
    device->ever_attached = true;
    device->session = attach->session;
    for (hp_lane *lane = HP_ACQUIRE(device->lanes); lane; lane = HP_ACQUIRE(lane->next)) {
        /* A ring that overflowed with nobody listening holds only stale events. */
        if (hp_lane_untold_drops(lane) > 0)
            hp_lane_discard(lane);
        lane->first_sequence = lane->sequence + hp_lane_untold_drops(lane);
    }
}

static void attach(hp_device *device, const hp_fw_Attach *message) {
    bool is_new = message->session != device->session;
    if (is_new)
        begin_session(device, message);
    if (is_new && message->has_level)
        set_level(device, message->level);
    if (is_new || message->describe)
        hp_describe_again(device);
    HP_POKE(device->attached, 1);
}

static void probe(hp_device *device, const hp_fw_Probe *message) {
    hp_clock *clock = HP_ACQUIRE(device->clocks);
    while (clock && clock->number != message->clock)
        clock = HP_ACQUIRE(clock->next);
    /* While another core may be stamping the last probe, its stamp could predate this one. */
    if (!clock || !hp_attached(device) || HP_ACQUIRE(clock->probe_state) == HP_PROBE_WANTED)
        return;
    clock->probe = message->probe;
    clock->probe_hold_ticks = message->hold_ticks;
    if (hp_clock_is_readable(clock)) {
        clock->probe_received = hp_clock_tick(clock);
        HP_RELEASE(clock->probe_state, HP_PROBE_STAMPED);
    } else {
        HP_RELEASE(clock->probe_state, HP_PROBE_WANTED);
    }
    /* A host that still probes may have missed the end of the run. */
    if (device->told_totals > device->told_lanes)
        device->told_totals = 0;
}

static void obey(hp_device *device, const uint8_t *frame, size_t size) {
    union {
        hp_fw_Attach attach;
        hp_fw_SetLevel set_level;
        hp_fw_Probe probe;
        hp_fw_Detach detach;
    } message;
    pb_istream_t stream =
        pb_istream_from_buffer(frame + HP_FRAME_HEAD, size - HP_FRAME_HEAD - HP_FRAME_TAIL);
    switch (frame[1]) {
    case hp_fw_Kind_KIND_ATTACH:
        if (pb_decode(&stream, hp_fw_Attach_fields, &message) && message.attach.session)
            attach(device, &message.attach);
        break;
    case hp_fw_Kind_KIND_SET_LEVEL:
        if (pb_decode(&stream, hp_fw_SetLevel_fields, &message))
            set_level(device, message.set_level.level);
        break;
    case hp_fw_Kind_KIND_PROBE:
        if (pb_decode(&stream, hp_fw_Probe_fields, &message))
            probe(device, &message.probe);
        break;
    case hp_fw_Kind_KIND_DETACH:
        if (pb_decode(&stream, hp_fw_Detach_fields, &message) &&
            message.detach.session == device->session)
            HP_POKE(device->attached, 0);
        break;
    default:
        return;
    }
    device->heard_sweep = device->sweeps;
}

bool hp_control_receive(hp_device *device, hp_channel_ *channel) {
    if (!channel->transport.read)
        return false;
    size_t size = channel->received;
    size_t got = channel->transport.read(channel->transport.context, channel->input + size,
                                         sizeof channel->input - size);
    if (got == 0)
        return false;
    size += got;
    const uint8_t *at = channel->input;
    for (int whole = 0; (whole = hp_frame_check(at, size, sizeof channel->input)) != 0;) {
        size_t used = whole > 0 ? (size_t)whole : 1;
        if (whole > 0)
            obey(device, at, used);
        at += used;
        size -= used;
    }
    /* By hand, as memmove() would cost 250 bytes of flash. */
    for (size_t i = 0; i < size; i++)
        ((volatile uint8_t *)channel->input)[i] = at[i];
    channel->received = (uint8_t)size;
    return true;
}

size_t hp_control_take_reply(hp_device *device, uint8_t *frame) {
    for (hp_clock *clock = HP_ACQUIRE(device->clocks); clock; clock = HP_ACQUIRE(clock->next)) {
        if (HP_ACQUIRE(clock->probe_state) != HP_PROBE_STAMPED)
            continue;
        uint64_t held = 0;
        if (hp_clock_is_readable(clock)) {
            held = hp_clock_tick(clock) - clock->probe_received;
            if (held < clock->probe_hold_ticks && !clock->stalled)
                continue;
        }
        const hp_fw_ProbeReply reply = {
            .boot_id = device->boot_id,
            .probe = clock->probe,
            .clock = clock->number,
            .received_ticks = clock->probe_received,
            .held_ticks = held < UINT32_MAX ? (uint32_t)held : UINT32_MAX,
        };
        HP_RELEASE(clock->probe_state, HP_PROBE_NONE);
        size_t size = hp_frame_encode(frame, HP_CONTROL_BYTES_, hp_fw_ProbeReply_fields, &reply);
        return hp_frame_seal(frame, hp_fw_Kind_KIND_PROBE_REPLY, size);
    }
    return 0;
}
