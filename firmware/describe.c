/* Tells the host what the device is, a frame at a time, and at the end what it produced. */
#include <pb_encode.h>

#include "frame.h"
#include "internal.h"

enum {
    NAME_BYTES = 240,
    LANE_TEXT_BYTES = 100,
};

/* Cuts a long text between characters. */
static bool put_text(pb_ostream_t *stream, const pb_field_t *field, const char *text, size_t most) {
    size_t size = 0;
    while (text && size < most && text[size])
        size++;
    while (size > 0 && (text[size] & 0xC0) == 0x80)
        size--;
    return size == 0 || (pb_encode_tag_for_field(stream, field) &&
                         pb_encode_string(stream, (const pb_byte_t *)text, size));
}

static bool put_name(pb_ostream_t *stream, const pb_field_t *field, void *const *text) {
    return put_text(stream, field, *text, NAME_BYTES);
}

static bool put_lane_text(pb_ostream_t *stream, const pb_field_t *field, void *const *text) {
    return put_text(stream, field, *text, LANE_TEXT_BYTES);
}

static size_t frame_of(hp_device *device, hp_fw_Kind kind, const pb_msgdesc_t *fields,
                       const void *message) {
    size_t size = hp_frame_encode(device->frame, sizeof device->frame, fields, message);
    return hp_frame_seal(device->frame, kind, size);
}

static hp_lane *lane_at(const hp_device *device, uint32_t number) {
    hp_lane *lane = HP_ACQUIRE(device->lanes);
    while (lane->number != number)
        lane = HP_ACQUIRE(lane->next);
    return lane;
}

static size_t describe_device(hp_device *device, uint32_t level) {
    const hp_fw_Hello hello = {
        .boot_id = device->boot_id,
        .protocol = hp_fw_Constant_PROTOCOL,
        .device = {{.encode = put_name}, (void *)device->name},
        .session = device->session,
        .level = level,
        .max_level = HP_MAX_LEVEL,
        .clock_count = HP_ACQUIRE(device->clock_count),
        .lane_count = HP_ACQUIRE(device->lane_count),
        .name_count = HP_ACQUIRE(device->name_count),
        .earlier_hellos = device->hellos++,
    };
    device->told_level = level;
    return frame_of(device, hp_fw_Kind_KIND_HELLO, hp_fw_Hello_fields, &hello);
}

static size_t describe_clock(hp_device *device, uint32_t number) {
    const hp_clock *clock = HP_ACQUIRE(device->clocks);
    while (clock->number != number)
        clock = HP_ACQUIRE(clock->next);
    const hp_fw_Clock message = {
        .boot_id = device->boot_id,
        .clock = number,
        .tick_hz = clock->counter.tick_hz,
        .wander_ppb_per_s = clock->counter.wander_ppb_per_s,
        .stalled = clock->stalled,
    };
    return frame_of(device, hp_fw_Kind_KIND_CLOCK, hp_fw_Clock_fields, &message);
}

static size_t describe_lane(hp_device *device, const hp_lane *lane) {
    const hp_fw_Lane message = {
        .boot_id = device->boot_id,
        .lane = lane->number,
        .clock = lane->clock->number,
        .name = {{.encode = put_lane_text}, (void *)lane->name},
        .kind = {{.encode = put_lane_text}, (void *)lane->kind},
        .has_owner = lane->owner != NULL,
        .owner = lane->owner ? lane->owner->number : 0,
        /* A host may join a one-way stream anywhere. */
        .first_sequence = device->session ? lane->first_sequence : lane->sequence,
    };
    return frame_of(device, hp_fw_Kind_KIND_LANE, hp_fw_Lane_fields, &message);
}

static size_t describe_name(hp_device *device, uint32_t index) {
    const hp_name *name = &device->names[index];
    const hp_fw_Name message = {
        .boot_id = device->boot_id,
        .index = index,
        .space = (hp_fw_Name_Space)name->space,
        .id = name->id,
        .text = {{.encode = put_name}, (void *)name->text},
    };
    return frame_of(device, hp_fw_Kind_KIND_NAME, hp_fw_Name_fields, &message);
}

size_t hp_describe_next(hp_device *device) {
    uint32_t level = HP_PEEK(device->level);
    /* Lanes first: each one that is counted then has its clock counted too. */
    uint32_t lanes = HP_ACQUIRE(device->lane_count);
    if (device->told_level != level)
        return describe_device(device, level);
    if (device->told_clocks < HP_ACQUIRE(device->clock_count))
        return describe_clock(device, device->told_clocks++);
    if (device->told_lanes < lanes)
        return describe_lane(device, lane_at(device, device->told_lanes++));
    if (device->told_names < HP_ACQUIRE(device->name_count))
        return describe_name(device, device->told_names++);
    return 0;
}

size_t hp_describe_totals(hp_device *device) {
    hp_fw_End end = {
        .boot_id = device->boot_id,
        .lane_count = device->told_lanes,
        .first_lane = device->told_totals,
    };
    if (end.first_lane > end.lane_count)
        return 0;
    const size_t most = sizeof end.produced / sizeof *end.produced;
    while (end.produced_count < most && device->told_totals < end.lane_count) {
        const hp_lane *lane = lane_at(device, device->told_totals++);
        end.produced[end.produced_count++] = lane->sequence + hp_lane_untold_drops(lane);
    }
    /* One past the count marks "all told", even for a device with no lanes. */
    device->told_totals += device->told_totals == end.lane_count;
    return frame_of(device, hp_fw_Kind_KIND_END, hp_fw_End_fields, &end);
}
