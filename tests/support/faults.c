#include "tests/support/faults.h"

#include "host/base/random.h"
#include "host/wire/stream.h"
#include "tests/support/check.h"

enum {
    FLIP,
    DROP_SOME,
    REPEAT_SOME,
    TEXT_INSIDE,
    DROP_ALL,
    TEXT_BEFORE, /* this and the next harm no frame */
    REPEAT_ALL,
    FAULTS,
};

static const char TEXT[] = "[    0.013] usb 1-1: new device\r\n";

static hp_random random_faults;
static uint64_t one_in;
static fault_tally tally;

const fault_tally *rig_faults_begin(uint64_t seed, uint64_t every) {
    random_faults.state = seed;
    one_in = every;
    tally = (fault_tally){0};
    return &tally;
}

static uint64_t events_in(const uint8_t *bytes, size_t size) {
    hp_strings strings = {0};
    hp_stream alone = {.strings = &strings};
    hp_frame frame;
    hp_batch batch;
    hp_error error;
    CHECK(hp_frame_at(bytes, size, &frame) && hp_stream_take(&alone, &frame, &batch, &error));
    hp_stream_free(&alone);
    hp_strings_free(&strings);
    return alone.events;
}

/* `at` is inside the frame, and `count` bytes from it are too. */
static size_t spoil(uint8_t *out, const uint8_t *bytes, size_t size, uint64_t fault) {
    size_t at = 1 + hp_random_below(&random_faults, size - 2);
    size_t count = 1 + hp_random_below(&random_faults, size - at - 1);
    uint8_t *end = mempcpy(out, bytes, at);
    if (fault == REPEAT_SOME)
        end = mempcpy(end, bytes + at, count);
    if (fault == TEXT_INSIDE)
        end = mempcpy(end, TEXT, strlen(TEXT));
    at += fault == DROP_SOME ? count : 0;
    end = mempcpy(end, bytes + at, size - at);
    if (fault == FLIP)
        out[hp_random_below(&random_faults, size)] ^= (uint8_t)(1U << count % 8);
    return fault == DROP_ALL ? 0 : (size_t)(end - out);
}

void rig_faults(test_rig *rig, const uint8_t *bytes, size_t size) {
    uint64_t fault = one_in ? hp_random_below(&random_faults, one_in * FAULTS) : FAULTS;
    if (fault == TEXT_BEFORE) {
        rig_deliver(rig, TEXT, strlen(TEXT));
        tally.text_bytes += strlen(TEXT);
    }
    if (fault == REPEAT_ALL)
        rig_deliver(rig, bytes, size);
    if (fault >= TEXT_BEFORE) {
        rig_deliver(rig, bytes, size);
        return;
    }
    uint8_t spoiled[1024];
    size_t spoiled_size = spoil(spoiled, bytes, size, fault);
    rig_deliver(rig, spoiled, spoiled_size);
    /* By chance, repeating part of the CRC can leave the frame whole. */
    if (spoiled_size >= size && memcmp(spoiled, bytes, size) == 0)
        return;
    tally.damaged_frames++;
    tally.events_in_them += events_in(bytes, size);
}
