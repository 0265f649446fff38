/* Decides which frame goes next and feeds it to the transport.
 *
 * A lane is served when it has a frame's worth of events. A sweep, every 10 ms, also makes due
 * whatever waits, so that sparse events are not held back. Sweeps are the pump's sense of time. */
#include "frame.h"
#include "internal.h"

enum {
    FRAME_SLOTS = 96,
    DESCRIBE_SWEEPS = 100, /* how often a one-way stream repeats its description */
    SILENCE_SWEEPS = 120,  /* hp_end() stops waiting for a host that is silent this long */
    LINGER_SWEEPS = 400,
};

static void make_all_due(hp_device *device) {
    for (hp_lane *lane = HP_ACQUIRE(device->lanes); lane; lane = HP_ACQUIRE(lane->next)) {
        if (!lane->tail && hp_attached(device))
            lane->flight->listen(lane);
        lane->due_slots = lane->tail ? hp_lane_backlog(lane) + (hp_lane_untold_drops(lane) > 0) : 0;
    }
}

/* A pump that is seldom called counts the sweeps that it missed, so that a second stays a second.
 * One that has frames to send does not, or descriptions would crowd its events out. */
static uint32_t sweeps_due(const hp_device *device, hp_clock *clock, uint64_t now) {
    if (now < clock->next_sweep)
        return clock->stalled;
    uint32_t sweep_ticks = HP_PEEK(clock->sweep_ticks);
    uint32_t most = device->events.size == 0 && !clock->stalled ? DESCRIBE_SWEEPS : 1;
    uint32_t due = 0;
    for (uint64_t at = clock->next_sweep; at <= now && due < most; at += sweep_ticks)
        due++;
    clock->next_sweep = now + sweep_ticks;
    return due;
}

/* Counted from the last description's end, so that a long one cannot starve the events. */
static void repeat_description(hp_device *device) {
    if (hp_is_describing(device))
        device->heard_sweep = device->sweeps;
    if (device->sweeps - device->heard_sweep >= DESCRIBE_SWEEPS) {
        device->heard_sweep = device->sweeps;
        hp_describe_again(device);
    }
}

/* Ticks every clock that this core can read. True if a sweep is due by the first of them. */
static bool keep_time(hp_device *device) {
    bool first = true;
    uint32_t due = 1;
    for (hp_clock *clock = HP_ACQUIRE(device->clocks); clock; clock = HP_ACQUIRE(clock->next)) {
        if (!hp_clock_is_readable(clock))
            continue;
        uint64_t now = hp_clock_tick(clock);
        if (first)
            due = sweeps_due(device, clock, now);
        first = false;
    }
    device->sweeps += due;
    if (due > 0 && device->session == 0)
        repeat_description(device);
    return due > 0;
}

static bool wants_a_turn(const hp_device *device, const hp_lane *lane) {
    if (lane->number >= device->told_lanes)
        return false;
    uint32_t quarter = (uint32_t)(lane->last - lane->first) / 4;
    return lane->due_slots > 0 ||
           hp_lane_backlog(lane) >= (quarter < FRAME_SLOTS ? quarter : FRAME_SLOTS);
}

static size_t take_batch(hp_device *device) {
    for (uint32_t left = device->told_lanes; left > 0; left--) {
        hp_lane *lane = device->turn ? device->turn : HP_ACQUIRE(device->lanes);
        device->turn = HP_ACQUIRE(lane->next);
        if (lane->number + 1U >= device->told_lanes)
            device->turn = NULL;
        size_t size = wants_a_turn(device, lane)
                          ? hp_lane_take_batch(lane, device->boot_id, device->frame)
                          : 0;
        if (size > 0)
            return size;
    }
    return 0;
}

static size_t take_frame(hp_device *device) {
    if (!hp_attached(device))
        return 0;
    /* Never two in a row: on a slow link, each would last until the next probe. */
    bool has_replied = device->events.size > 0 && device->frame[1] == hp_fw_Kind_KIND_PROBE_REPLY;
    size_t size = device->probes.transport.write || has_replied
                      ? 0
                      : hp_control_take_reply(device, device->frame);
    if (size == 0)
        size = hp_describe_next(device);
    if (size == 0)
        size = take_batch(device);
    if (size == 0 && device->ended) {
        /* A host that attaches after the end still gets what the rings hold, before the totals. */
        make_all_due(device);
        size = take_batch(device);
        return size > 0 ? size : hp_describe_totals(device);
    }
    return size;
}

static bool is_sending(const hp_channel_ *channel) {
    return channel->sent < channel->size;
}

static void begin_sending(hp_channel_ *channel, size_t size) {
    channel->sent = 0;
    channel->size = (uint16_t)size;
}

static bool send_some(hp_channel_ *channel, const uint8_t *frame) {
    if (!is_sending(channel))
        return false;
    size_t written = channel->transport.write(channel->transport.context, frame + channel->sent,
                                              (size_t)(channel->size - channel->sent));
    channel->sent = (uint16_t)(channel->sent + written);
    return written > 0;
}

/* The caller holds `pumping`. */
static bool exchange(hp_device *device) {
    bool moved = hp_control_receive(device, &device->events);
    if (device->probes.transport.write) {
        moved |= hp_control_receive(device, &device->probes);
        if (!is_sending(&device->probes))
            begin_sending(&device->probes, hp_control_take_reply(device, device->probe_frame));
        moved |= send_some(&device->probes, device->probe_frame);
    }
    if (!is_sending(&device->events))
        begin_sending(&device->events, take_frame(device));
    return send_some(&device->events, device->frame) || moved;
}

bool hp_pump(hp_device *device) {
    if (!hp_port_claim(&device->pumping))
        return false;
    if (keep_time(device))
        make_all_due(device);
    bool moved = exchange(device);
    HP_RELEASE(device->pumping, 0);
    return moved;
}

static void idle(const hp_device *device) {
    if (device->idle)
        device->idle();
}

bool hp_pump_for_lane(hp_lane *lane) {
    hp_device *device = lane->clock->device;
    bool moved = false;
    if (hp_port_claim(&device->pumping)) {
        if (keep_time(device))
            make_all_due(device);
        lane->due_slots = hp_lane_backlog(lane);
        moved = exchange(device);
        HP_RELEASE(device->pumping, 0);
    }
    bool attached = hp_attached(device);
    if (attached && !moved)
        idle(device);
    return attached;
}

static void claim(hp_device *device) {
    while (!hp_port_claim(&device->pumping))
        idle(device);
}

/* Exchanges until a look for the next frame finds none. The caller holds `pumping`. */
static void drain(hp_device *device) {
    make_all_due(device);
    bool owed = true;
    while (owed && hp_attached(device)) {
        (void)keep_time(device);
        if (!exchange(device) && is_sending(&device->events))
            idle(device);
        /* Lanes that keep producing could otherwise hold the caller here for ever. */
        owed = is_sending(&device->events) || hp_is_describing(device) ||
               (device->ended && device->told_totals <= device->told_lanes);
        for (hp_lane *lane = HP_ACQUIRE(device->lanes); lane; lane = HP_ACQUIRE(lane->next))
            owed |= lane->due_slots > 0;
    }
    if (!owed)
        begin_sending(&device->events, 0);
}

void hp_flush(hp_device *device) {
    claim(device);
    drain(device);
    HP_RELEASE(device->pumping, 0);
}

void hp_wait_for_host(hp_device *device) {
    while (!hp_attached(device))
        if (!hp_pump(device))
            idle(device);
    hp_flush(device);
}

void hp_end(hp_device *device) {
    claim(device);
    /* The level that the host is told stays, as it is the one that the run used. */
    for (hp_lane *lane = HP_ACQUIRE(device->lanes); lane; lane = HP_ACQUIRE(lane->next))
        HP_RELEASE(lane->level, HP_LEVEL_OFF);
    device->ended = true;
    hp_describe_last_changes(device);
    drain(device);

    uint32_t began = device->heard_sweep = device->sweeps;
    while (device->session && hp_attached(device) && device->sweeps - began < LINGER_SWEEPS &&
           device->sweeps - device->heard_sweep < SILENCE_SWEEPS) {
        (void)keep_time(device);
        if (!exchange(device))
            idle(device);
    }
    HP_RELEASE(device->pumping, 0);
}
