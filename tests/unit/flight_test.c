/* The overwrite mode, read on request, after a reset and from a dump. */
#include "host/base/random.h"
#include "host/formats/readers.h"
#include "tests/support/check.h"
#include "tests/support/files.h"
#include "tests/support/loaded.h"
#include "tests/support/rig.h"

enum {
    SLOTS = 8 + 10 * 32,
    RING_BYTES = SLOTS * sizeof(hp_slot),
    BLOCK_BYTES = 32 * sizeof(hp_slot),
    PADDING = 100000, /* more than a reader's first look */
};

static const hp_name names[] = {{HP_NAME_KERNEL, 1, "conv"}, {HP_NAME_COUNTER, 1, "run"}};

static test_rig *boot(rig_options options) {
    options.names = names;
    options.name_count = HP_COUNT(names);
    options.slot_count = SLOTS;
    options.when_full = HP_FULL_OVERWRITE;
    return rig_boot(options);
}

/* Run n carries its number and takes 100 + n ticks. Now and then the counter wraps between two. */
static void run_kernels(test_rig *rig, uint32_t first, uint32_t end) {
    for (uint32_t n = first; n < end; n++) {
        hp_kernel_start(1);
        hp_work(1, n);
        rig_pass(rig, 100 + n);
        hp_kernel_end(1);
        rig_pass(rig, n % 97 == 0 && !rig->session ? 3 * rig->options.period : 5);
    }
}

/* The whole spans are consecutive runs up to `end`. Returns how many. */
static size_t check_latest(const test_loaded *run, const char *name, uint32_t end) {
    size_t count = test_span_count(run, "a", name);
    for (size_t i = 0; i < count; i++) {
        const hp_span *span = test_span(run, "a", name, i);
        CHECK_INT(span->attributes[0].integer, end - count + i);
        CHECK_INT(span->duration, 100 + end - count + i);
    }
    CHECK_INT(run->trace->lost_events, 0);
    return count;
}

/* Other data, the kept names and the rings, as in a device's RAM. */
static uint8_t *save_dump(test_rig *rig, bool with_names, size_t *size) {
    *size = PADDING + RIG_LANES * (size_t)RING_BYTES;
    uint8_t *memory = test_keep(malloc(*size));
    hp_random random = {1};
    for (size_t i = 0; i < PADDING; i++)
        memory[i] = (uint8_t)(hp_random_next(&random) | 1);
    CHECK(!with_names || hp_keep_names(&rig->device, memory + 501, 100));
    memcpy(memory + PADDING, rig->slots, *size - PADDING);
    test_write_bytes("ram.bin", memory, *size);
    return memory;
}

static void a_host_that_attaches_gets_the_latest_events_and_then_the_live_ones(void) {
    test_rig *rig = boot((rig_options){0});
    run_kernels(rig, 0, 1000);
    rig_attach(rig, 3);
    for (uint32_t n = 1000; n < 1500; n += 10, rig_run(rig, 0.001))
        run_kernels(rig, n, n + 10);
    rig_detach(rig);
    CHECK(check_latest(test_load(RIG_CAPTURE), "conv", 1500) > 500 + 45);

    run_kernels(rig, 1500, 3000);
    rig_attach(rig, 3);
    rig_end(rig);
    CHECK(check_latest(test_load(RIG_CAPTURE), "conv", 3000) > 45);
}

static void while_a_host_is_attached_unread_events_are_dropped_and_counted(void) {
    test_rig *rig = boot((rig_options){0});
    rig_attach(rig, 3);
    for (int round = 0; round < 5; round++, rig_run(rig, 0.02))
        run_kernels(rig, 1, 201);
    rig_end(rig);
    CHECK(rig->result.status.lost_events > 1000);
    CHECK_INT(rig->result.status.events + rig->result.status.lost_events, 3000);
}

static void a_dump_at_any_moment_gives_the_latest_events(void) {
    const uint64_t periods[] = {HP_PERIOD_32_BITS, HP_PERIOD_32_BITS, 1000};
    for (size_t i = 0; i < HP_COUNT(periods); i++) {
        test_rig *rig =
            boot((rig_options){.no_transport = true, .period = periods[i], .counts_down = i > 0});
        size_t size = 0;
        for (uint32_t n = 0; n < 200; n++) {
            run_kernels(rig, n, n + 1);
            (void)hp_pump(&rig->device);
            (void)save_dump(rig, true, &size);
            CHECK(check_latest(test_load("ram.bin"), "conv", n + 1) >= (n < 50 ? n + 1 : 50));
        }
    }
}

static void a_dump_shows_the_kernel_that_was_running(void) {
    test_rig *rig = boot((rig_options){.no_transport = true});
    run_kernels(rig, 0, 500);
    hp_envelope envelope = {0};
    hp_submit_begin(&rig->lanes[1], &envelope);
    rig_pass(rig, 33);
    hp_submit_end(&rig->lanes[1], &envelope, 0, 0);
    hp_kernel_start(7);
    size_t size = 0;
    (void)save_dump(rig, false, &size);
    const test_loaded *run = test_load("ram.bin");
    const hp_span *last = &run->spans.items[run->spans.count - 1];
    CHECK(last->cut && last->func == 7 && last->start == (int64_t)rig->ticks);
    CHECK(check_latest(run, "func_1", 500) > 50);
    CHECK_INT(test_span(run, "b", "submit", 0)->duration, 33);
    CHECK_TEXT(run->trace->format, "dump");
    CHECK_INT(run->trace->level, 3);
    CHECK_TEXT(run->warnings, "");
}

static void a_block_that_a_crash_overwrote_is_left_out_and_reported(void) {
    test_rig *rig = boot((rig_options){.no_transport = true});
    run_kernels(rig, 0, 500);
    for (size_t block = 0; block < 10; block++) {
        size_t size = 0;
        uint8_t *memory = save_dump(rig, true, &size);
        memset(memory + PADDING + 64 + block * BLOCK_BYTES + block % 2 * 40, 0xA5, 100);
        test_write_bytes("ram.bin", memory, size);
        const test_loaded *run = test_load("ram.bin");
        CHECK_CONTAINS(run->warnings, "1 blocks of the rings were overwritten");
        CHECK(run->trace->lost_at_least && test_span_count(run, "a", "conv") > 45);
        for (size_t i = 0; i < run->spans.count; i++)
            CHECK(run->spans.items[i].cut ||
                  run->spans.items[i].duration == 100 + run->spans.items[i].attributes[0].integer);
    }
}

static void a_dump_that_cannot_be_read_says_why(void) {
    test_rig *rig = boot((rig_options){.no_transport = true});
    size_t size = 0;
    uint8_t *memory = save_dump(rig, true, &size);
    hp_error error;
    test_write_bytes("short.bin", memory, size - 10);
    CHECK(!hp_trace_open("short.bin", &error));
    CHECK_CONTAINS(error.message, "short.bin: byte 105248: the dump ends inside a ring; dump 10");
    memory[PADDING + 8]++;
    memory[PADDING + 56]--;
    test_write_bytes("newer.bin", memory, size);
    CHECK(!hp_trace_open("newer.bin", &error));
    CHECK_CONTAINS(error.message, "ring format 2");
}

static void a_changed_rate_is_not_hidden_by_a_dump(void) {
    test_rig *rig = boot((rig_options){.no_transport = true});
    hp_clock_set_rate(&rig->clock, 1000000);
    run_kernels(rig, 0, 5);
    size_t size = 0;
    (void)save_dump(rig, true, &size);
    CHECK_CONTAINS(test_load("ram.bin")->warnings, "the counter changed its rate or slept");
}

static void after_a_warm_reset_the_last_run_is_sent_unaligned(void) {
    for (uint32_t runs = 1; runs < 400; runs += 13) {
        test_rig *rig = boot((rig_options){0});
        run_kernels(rig, 0, runs);
        rig_reset(rig, true);
        run_kernels(rig, 7000, 7010); /* markers are off, so that they spoil nothing */
        rig_attach(rig, 3);
        rig_end(rig);
        const test_loaded *run = test_load(RIG_CAPTURE);
        CHECK(check_latest(run, "conv", runs) >= (runs < 45 ? runs : 45));
        CHECK(rig->result.status.recovered && !run->trace->clocks.items[0].alignment);
    }
}

static void recovery_keeps_what_is_newer_than_the_damage(void) {
    hp_random random = {5};
    for (int round = 0; round < 50; round++) {
        test_rig *rig = boot((rig_options){0});
        run_kernels(rig, 0, 500);
        hp_slot *victim = rig->slots + 8 + hp_random_below(&random, 10) * 32;
        bool is_newest = rig->lanes[0].cursor >= victim && rig->lanes[0].cursor < victim + 32;
        memset(victim + hp_random_below(&random, 3), 0xA5, 2 * sizeof(hp_slot));
        rig_reset(rig, true);
        rig_attach(rig, 3);
        rig_end(rig);
        const test_loaded *run = test_load(RIG_CAPTURE);
        CHECK(run->spans.count > 0);
        if (!is_newest)
            (void)check_latest(run, "conv", 500);
    }
}

static void memory_that_holds_no_ring_is_not_recovered(void) {
    test_rig *rig = rig_boot((rig_options){0});
    hp_slot slots[SLOTS];
    memset(slots, 0x5A, sizeof slots);
    hp_lane lane;
    hp_lane_config config = {"cold", &rig->clock, slots, SLOTS, .when_full = HP_FULL_OVERWRITE};
    CHECK(!hp_lane_recover(&lane, &config));
    CHECK(hp_lane_init(&lane, &config));
    rig_attach(rig, 3);
    hp_lane_instant(&lane, 1);
    rig_end(rig);
    CHECK_INT(rig->result.status.events, 1);
}

static void events_that_were_on_their_way_to_a_dead_host_are_not_recorded_twice(void) {
    test_rig *rig = boot((rig_options){0});
    rig_attach(rig, 3);
    rig->unplugged = true;
    rig_detach(rig);
    rig->unplugged = false;
    run_kernels(rig, 0, 20);
    rig_run(rig, 0.02);
    /* The new host hears some of the stream before the device hears the new host. */
    const hp_link two_way = rig->link;
    rig->link.write = NULL;
    rig_attach(rig, 3);
    run_kernels(rig, 20, 30);
    rig_run(rig, 0.02);
    rig->link.write = two_way.write;
    rig_run(rig, 0.7);
    run_kernels(rig, 30, 40);
    rig_end(rig);
    CHECK(check_latest(test_load(RIG_CAPTURE), "conv", 40) >= 20);
}

static void sleeps_after_a_recovery_do_not_stretch_the_old_events(void) {
    test_rig *rig = boot((rig_options){0});
    run_kernels(rig, 1, 20);
    rig_reset(rig, true);
    rig_pass(rig, 50);
    hp_clock_slept(&rig->clock, 1000000);
    rig_attach(rig, 3);
    rig_end(rig);
    const test_loaded *run = test_load(RIG_CAPTURE);
    CHECK_INT(check_latest(run, "conv", 20), 19);
    CHECK_TEXT(run->warnings, "");
}

TEST_MAIN(TEST(a_host_that_attaches_gets_the_latest_events_and_then_the_live_ones),
          TEST(while_a_host_is_attached_unread_events_are_dropped_and_counted),
          TEST(a_dump_at_any_moment_gives_the_latest_events),
          TEST(a_dump_shows_the_kernel_that_was_running),
          TEST(a_block_that_a_crash_overwrote_is_left_out_and_reported),
          TEST(a_dump_that_cannot_be_read_says_why), TEST(a_changed_rate_is_not_hidden_by_a_dump),
          TEST(after_a_warm_reset_the_last_run_is_sent_unaligned),
          TEST(recovery_keeps_what_is_newer_than_the_damage),
          TEST(memory_that_holds_no_ring_is_not_recovered),
          TEST(events_that_were_on_their_way_to_a_dead_host_are_not_recorded_twice),
          TEST(sleeps_after_a_recovery_do_not_stretch_the_old_events))
