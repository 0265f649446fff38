/* Frames and capture files, whole and damaged. */
#include <zlib.h>

#include "host/base/bytes.h"
#include "host/formats/readers.h"
#include "tests/support/check.h"
#include "tests/support/files.h"
#include "tests/support/loaded.h"
#include "tests/support/rig.h"

enum {
    RUNS = 150
};

/* A capture of several chunks. */
static uint8_t *make_capture(size_t *size) {
    test_rig *rig = rig_boot((rig_options){0});
    rig_attach(rig, 3);
    for (int i = 0; i < RUNS; i++) {
        hp_kernel_start(1);
        rig_pass(rig, 777);
        hp_kernel_end(1);
        rig_run(rig, 0.01);
    }
    rig_end(rig);
    return (uint8_t *)test_read(RIG_CAPTURE, size);
}

static const char *error_of(const void *bytes, size_t size) {
    hp_error *error = test_keep(malloc(sizeof *error));
    test_write_bytes("bad.hpc", bytes, size);
    CHECK(!hp_trace_open("bad.hpc", error));
    return error->message;
}

static void check_durations(const test_loaded *run) {
    for (size_t i = 0; i < run->spans.count; i++)
        CHECK(run->spans.items[i].cut || run->spans.items[i].duration == 777);
}

static void a_file_cut_anywhere_opens_up_to_its_last_whole_chunk(void) {
    size_t size = 0;
    const uint8_t *bytes = make_capture(&size);
    size_t runs = 0;
    size_t rises = 0;
    for (size_t kept = 12; kept < size; kept += kept + 40 < size ? 13 : 1) {
        test_write_bytes("cut.hpc", bytes, kept);
        const test_loaded *run = test_load("cut.hpc");
        CHECK(!run->trace->complete && run->spans.count >= runs);
        CHECK_CONTAINS(run->warnings, "cut.hpc: the capture is cut");
        check_durations(run);
        rises += run->spans.count > runs;
        runs = run->spans.count;
    }
    CHECK(rises >= 4 && runs > RUNS * 3 / 4);
    CHECK_CONTAINS(error_of(bytes, 9), "bad.hpc: the capture is cut within its first 12 bytes");
}

static void a_damaged_chunk_costs_only_its_own_events(void) {
    size_t size = 0;
    uint8_t *bytes = make_capture(&size);
    bytes[size / 2] ^= 0x10;
    test_write_bytes("hurt.hpc", bytes, size);
    const test_loaded *run = test_load("hurt.hpc");
    CHECK_CONTAINS(run->warnings, "damaged bytes were passed over");
    CHECK(!run->trace->complete && run->trace->lost_events > 0 && run->trace->lost_events < RUNS);
    CHECK_INT(run->trace->lanes.items[0].events + run->trace->lost_events, 2 * RUNS);
    check_durations(run);
}

static void a_newer_format_asks_for_an_upgrade(void) {
    size_t size = 0;
    uint8_t *bytes = make_capture(&size);
    bytes[8] = 2;
    CHECK_CONTAINS(error_of(bytes, size), "bad.hpc: byte 8: capture format 2");
}

static void a_capture_copied_as_text_is_refused(void) {
    CHECK_CONTAINS(error_of("\x89HPC\n\x1A\n\1\0\0\0\xF5HPK", 15), "copy it again as a binary");
}

static void two_captures_joined_are_refused(void) {
    size_t size = 0;
    const uint8_t *bytes = make_capture(&size);
    uint8_t *twice = test_keep(malloc(2 * size));
    memcpy(mempcpy(twice, bytes, size), bytes, size);
    CHECK_CONTAINS(error_of(twice, 2 * size), "were two files joined?");
}

/* Frames a message by the rules of docs/wire.md, with none of the product's code. */
static void deliver_frame(test_rig *rig, uint8_t kind, const void *message, uint8_t size) {
    uint8_t frame[300] = {0xF5, kind, size, 0, (uint8_t) ~(kind + size)};
    memcpy(frame + 5, message, size);
    hp_store_32(frame + 5 + size, (uint32_t)crc32(0, frame, 5U + size));
    rig_deliver(rig, frame, 9U + size);
}

static void unknown_frames_fields_and_events_are_skipped(void) {
    test_rig *rig = rig_boot((rig_options){.one_way = true});
    rig_attach(rig, 3);
    deliver_frame(rig, 40, "from the future", 15);
    const uint8_t batch[] = {
        0x10, 1,                /* lane 1 */
        0x20, 100,              /* base_ticks 100 */
        0xF8, 0x01, 5,          /* field 31, unknown */
        0x32, 9,                /* events: */
        0,    6,                /* kernel 3 starts */
        10,   0xBD, 0x01, 1, 2, /* 5 ticks on, type 30 with an id and a value */
        0x91, 0x03,             /* 200 ticks on, the kernel ends */
    };
    deliver_frame(rig, 5, batch, sizeof batch);
    rig_end(rig);
    const test_loaded *run = test_load(RIG_CAPTURE);
    CHECK_INT(test_span(run, "b", "func_3", 0)->start, 100);
    CHECK_INT(test_span(run, "b", "func_3", 0)->duration, 205);
    CHECK_INT(run->trace->damaged_frames, 0);
}

static void a_batch_that_ends_inside_an_event_is_counted_and_not_used(void) {
    test_rig *rig = rig_boot((rig_options){.one_way = true});
    rig_attach(rig, 3);
    deliver_frame(rig, 5, (const uint8_t[]){0x32, 3, 0, 6, 0x91}, 5);
    rig_end(rig);
    const test_loaded *run = test_load(RIG_CAPTURE);
    CHECK_INT(run->spans.count, 0);
    CHECK_INT(run->trace->damaged_frames, 1);
}

TEST_MAIN(TEST(a_file_cut_anywhere_opens_up_to_its_last_whole_chunk),
          TEST(a_damaged_chunk_costs_only_its_own_events), TEST(a_newer_format_asks_for_an_upgrade),
          TEST(a_capture_copied_as_text_is_refused), TEST(two_captures_joined_are_refused),
          TEST(unknown_frames_fields_and_events_are_skipped),
          TEST(a_batch_that_ends_inside_an_event_is_counted_and_not_used))
