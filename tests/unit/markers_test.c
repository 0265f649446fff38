/* Every marker, from the firmware through the wire and the capture to the trace. */
#define HP_SUBMIT_STEPS 1

#include "tests/support/check.h"
#include "tests/support/loaded.h"
#include "tests/support/rig.h"

#define BIG_TASK UINT64_C(0xFEDCBA9876543210)

static const hp_name names[] = {
    {HP_NAME_KERNEL, 1, "conv"},    {HP_NAME_KERNEL, 60000, "caf\xC3\xA9"},
    {HP_NAME_ZONE, 1, "outer"},     {HP_NAME_ZONE, 2, "inner"},
    {HP_NAME_INSTANT, 1, "ping"},   {HP_NAME_COUNTER, 1, "bytes"},
    {HP_NAME_PHASE, 1, "dispatch"}, {HP_NAME_STEP, 1, "lookup"},
};

static test_rig *attached(uint32_t level) {
    test_rig *rig = rig_boot((rig_options){.names = names, .name_count = HP_COUNT(names)});
    rig_attach(rig, level);
    return rig;
}

static const test_loaded *ended(test_rig *rig) {
    rig_end(rig);
    return test_load(RIG_CAPTURE);
}

static void run_kernel(test_rig *rig, hp_id kernel, uint64_t ticks) {
    hp_kernel_start(kernel);
    rig_pass(rig, ticks);
    hp_kernel_end(kernel);
    rig_pass(rig, 1);
}

static void kernels_have_their_names_and_exact_durations(void) {
    test_rig *rig = attached(3);
    uint64_t first = rig->ticks;
    run_kernel(rig, 1, 12345);
    run_kernel(rig, 60000, 0);
    run_kernel(rig, 7, 200);
    const test_loaded *run = ended(rig);
    CHECK_INT(test_span(run, "a", "conv", 0)->start, first);
    CHECK_INT(test_span(run, "a", "conv", 0)->duration, 12345);
    CHECK_INT(test_span(run, "a", "caf\xC3\xA9", 0)->duration, 0);
    CHECK_INT(test_span(run, "a", "func_7", 0)->duration, 200);
    CHECK(run->trace->complete && !run->trace->lost_at_least);
    CHECK_TEXT(run->warnings, "");
}

static void zones_and_interrupting_kernels_nest(void) {
    test_rig *rig = attached(3);
    hp_zone_begin(1);
    rig_pass(rig, 10);
    hp_zone_begin(2);
    hp_kernel_start(1);
    rig_pass(rig, 100);
    run_kernel(rig, 1, 1000);
    hp_kernel_end(1);
    hp_zone_end(2);
    hp_zone_end(1);
    const test_loaded *run = ended(rig);
    CHECK_INT(test_span(run, NULL, "outer", 0)->duration, 1111);
    CHECK_INT(test_span(run, NULL, "outer", 0)->kind, HP_SPAN_ZONE);
    CHECK_INT(test_span(run, NULL, "inner", 0)->duration, 1101);
    CHECK_INT(test_span(run, NULL, "conv", 0)->duration, 1101);
    CHECK_INT(test_span(run, NULL, "conv", 1)->duration, 1000);
}

static void a_start_with_no_end_is_cut_and_explained(void) {
    test_rig *rig = attached(3);
    hp_zone_begin(1);
    hp_kernel_start(1);
    rig_pass(rig, 50);
    hp_zone_end(1);
    const test_loaded *run = ended(rig);
    CHECK_INT(test_span(run, NULL, "outer", 0)->duration, 50);
    CHECK_INT(test_span_count(run, NULL, "conv"), 0);
    CHECK_INT(run->trace->counts.cut_spans, 1);
    CHECK_CONTAINS(run->warnings, "lane \"a\" has starts and ends that do not nest");
}

static void shapes_and_work_go_to_the_running_kernel(void) {
    test_rig *rig = attached(3);
    hp_kernel_start(1);
    hp_shape((const uint32_t[]){4096, 0, UINT32_MAX}, 3);
    hp_zone_begin(1);
    hp_shape((const uint32_t[]){7, 0}, 2);
    hp_work(1, UINT64_C(1) << 40);
    hp_zone_end(1);
    hp_work(1, 5);
    hp_work(2, 0);
    rig_pass(rig, 1);
    hp_kernel_end(1);
    hp_kernel_start(1);
    hp_shape((const uint32_t[]){1, 2, 3, 4, 5, 6, 7, 8, 9}, 9);
    hp_kernel_end(1);
    const test_loaded *run = ended(rig);
    const hp_span *first = test_span(run, NULL, "conv", 0);
    CHECK_TEXT(TEXT_OF(run, first->shape), "4096,0,4294967295;7,0");
    CHECK_INT(test_attribute(run, first, "bytes"), (INT64_C(1) << 40) + 5);
    CHECK_INT(test_attribute(run, first, "counter_2"), 0);
    CHECK_TEXT(TEXT_OF(run, test_span(run, NULL, "conv", 1)->shape), "1,2,3,4,5,6,7,8,...");
    CHECK_INT(test_span(run, NULL, "conv", 1)->attribute_count, 0);
}

static void instants_and_counters_are_points(void) {
    test_rig *rig = attached(3);
    uint64_t at = rig->ticks;
    hp_instant(1);
    rig_pass(rig, 9);
    hp_count(1, -5000000000);
    const test_loaded *run = ended(rig);
    CHECK_INT(run->points.count, 2);
    CHECK_TEXT(TEXT_OF(run, run->points.items[0].name), "ping");
    CHECK_INT(run->points.items[0].time, at);
    CHECK_INT(run->points.items[1].kind, HP_POINT_COUNTER);
    CHECK_INT(run->points.items[1].time, at + 9);
    CHECK_INT(run->points.items[1].value, -5000000000);
}

/* Lane c schedules one task twice on lane a, two deep, and once on lane b with the same token. */
static void schedule(test_rig *rig) {
    hp_lane *a = &rig->lanes[0];
    hp_lane *b = &rig->lanes[1];
    hp_lane *scheduler = &rig->lanes[2];
    hp_envelope envelope = {0};
    hp_submit_begin(scheduler, &envelope);
    hp_task(scheduler, BIG_TASK, (const int32_t[]){0, HP_NO_KERNEL, 1}, 3, 0x80000001);
    hp_edge(scheduler, 0, BIG_TASK);
    rig_pass(rig, 14);
    hp_submit_end(scheduler, &envelope, 41, BIG_TASK);

    hp_phase phase;
    hp_phase_begin(scheduler, &phase);
    const hp_lane *targets[] = {a, a, b};
    for (uint32_t i = 0; i < 3; i++, rig_pass(rig, 10))
        hp_dispatch(scheduler, targets[i], BIG_TASK, i == 1 ? 2 : 1);
    phase = (hp_phase){9, 3, 2, 1, phase.began_};
    hp_phase_end(scheduler, &phase, 1);
    for (uint32_t i = 0; i < 3; i++) {
        hp_lane_task_kernel_start(i < 2 ? a : b, 1, BIG_TASK, i == 1 ? 2 : 1);
        rig_pass(rig, 100);
        hp_lane_kernel_end(i < 2 ? a : b, 1);
        rig_pass(rig, i + 1);
        hp_finish(scheduler, targets[i], i == 1 ? 2 : 1);
    }
}

static void a_run_joins_its_dispatch_by_lane_and_token(void) {
    test_rig *rig = attached(3);
    schedule(rig);
    const test_loaded *run = ended(rig);
    const int64_t heads[] = {30, 121, 213};
    for (size_t i = 0; i < 3; i++) {
        const hp_span *span = test_span(run, NULL, "conv", i);
        CHECK(span->task == BIG_TASK);
        CHECK_INT(span->lane, i == 2);
        CHECK_INT(span->dispatch_lane, 2);
        CHECK_INT(span->start - span->dispatch, heads[i]);
        CHECK_INT(span->finish - span->end, i + 1);
    }
}

static void tasks_edges_phases_and_envelopes_keep_every_field(void) {
    test_rig *rig = attached(3);
    schedule(rig);
    const test_loaded *run = ended(rig);
    const hp_trace_task *task = &run->tasks.items[0];
    CHECK(run->tasks.count == 1 && task->id == BIG_TASK);
    CHECK(task->blocks == 3 && task->flags == 0x80000001);
    CHECK(task->funcs[0] == 0 && task->funcs[1] == HP_NONE && task->funcs[2] == 1);
    CHECK_TEXT(TEXT_OF(run, task->names[2]), "conv");
    CHECK(run->edges.count == 1 && run->edges.items[0].from == 0);
    CHECK(run->edges.items[0].to == BIG_TASK);

    const hp_span *submit = test_span(run, "c", "submit", 0);
    CHECK(submit->kind == HP_SPAN_SUBMIT && submit->task == BIG_TASK);
    CHECK_INT(submit->duration, 14);
    CHECK_INT(test_attribute(run, submit, "submit_index"), 41);
    const hp_span *phase = test_span(run, "c", "dispatch", 0);
    CHECK_INT(phase->start, submit->end);
    CHECK_INT(phase->duration, 30);
    CHECK_INT(test_attribute(run, phase, "loop"), 9);
    CHECK_INT(test_attribute(run, phase, "tasks"), 3);
    CHECK_INT(test_attribute(run, phase, "queue_hits"), 2);
    CHECK_INT(test_attribute(run, phase, "queue_misses"), 1);
}

static void each_level_adds_its_markers(void) {
    const uint64_t events[] = {0, 6, 14, 16};
    for (uint32_t level = 0; level <= 3; level++) {
        test_rig *rig = attached(level);
        schedule(rig);
        const test_loaded *run = ended(rig);
        CHECK_INT(rig->result.status.events, events[level]);
        CHECK_INT(run->trace->level, level);
        CHECK_INT(run->edges.count, level >= 2);
        CHECK_INT(run->trace->counts.spans[HP_SPAN_SUBMIT], level == 3);
        if (level > 0)
            CHECK_INT(test_span(run, "b", "conv", 0)->dispatch != HP_NO_TIME, level >= 2);
    }
}

static void the_host_changes_the_level_of_a_running_device(void) {
    test_rig *rig = attached(1);
    schedule(rig);
    rig->wishes.level = 2;
    rig_run(rig, 0.2);
    hp_edge(&rig->lanes[0], 5, 6);
    const test_loaded *run = ended(rig);
    CHECK(run->edges.count == 1 && run->edges.items[0].from == 5);
    CHECK_INT(test_span_count(run, NULL, "conv"), 3);
    CHECK_INT(run->trace->level, 2);
}

static void a_start_before_a_pause_never_pairs_with_an_end_after_it(void) {
    test_rig *rig = attached(3);
    hp_kernel_start(1);
    hp_set_level(&rig->device, HP_LEVEL_OFF);
    hp_kernel_end(1);
    hp_kernel_start(1);
    hp_set_level(&rig->device, 4);
    hp_kernel_end(1);
    const test_loaded *run = ended(rig);
    CHECK_INT(test_span_count(run, NULL, "conv"), 0);
    CHECK_INT(run->trace->counts.cut_spans, 2);
    CHECK_INT(run->trace->lost_events, 0);
    CHECK_INT(run->trace->level, 3);
}

static void steps_add_to_totals_and_not_to_the_stream(void) {
    test_rig *rig = attached(3);
    hp_lane *lane = &rig->lanes[0];
    hp_envelope envelope = {0};
    for (uint32_t i = 0; i < 1030; i++) {
        hp_submit_begin(lane, &envelope);
        rig_pass(rig, 3);
        hp_submit_step(lane, &envelope, 1);
        rig_pass(rig, 4);
        hp_submit_end(lane, &envelope, i, i);
        (void)hp_pump(&rig->device);
    }
    hp_submit_totals(lane, &envelope);
    const test_loaded *run = ended(rig);
    CHECK_INT(rig->result.status.events, 1030 + 2);
    CHECK_TEXT(TEXT_OF(run, run->points.items[0].name), "lookup");
    CHECK_INT(run->points.items[0].count, 1024);
    CHECK_INT(run->points.items[1].count, 1030);
    CHECK_INT(run->points.items[1].value, 3 * 1030);
}

static void markers_with_no_usable_lane_do_nothing(void) {
    test_rig *rig = attached(3);
    hp_lane tiny;
    hp_slot slots[HP_MIN_SLOTS - 1];
    CHECK(!hp_lane_init(&tiny, &(hp_lane_config){"tiny", &rig->clock, slots, HP_COUNT(slots),
                                                 .when_full = HP_FULL_DROP}));
    hp_lane_kernel_start(&tiny, 1);
    hp_lane_use(NULL);
    hp_kernel_start(1);
    hp_work(1, 1);
    CHECK_INT(ended(rig)->trace->lanes.count, RIG_LANES);
    CHECK_INT(rig->result.status.events, 0);
}

static void a_long_name_is_cut_between_characters(void) {
    char text[302] = "x";
    for (size_t i = 0; i < 150; i++)
        memcpy(text + 1 + 2 * i, "\xC3\xA9", 3);
    test_rig *rig =
        rig_boot((rig_options){.names = &(hp_name){HP_NAME_KERNEL, 1, text}, .name_count = 1});
    rig_attach(rig, 3);
    run_kernel(rig, 1, 5);
    CHECK_INT(test_span_count(ended(rig), NULL, test_format("%.239s", text)), 1);
}

TEST_MAIN(TEST(kernels_have_their_names_and_exact_durations),
          TEST(zones_and_interrupting_kernels_nest), TEST(a_start_with_no_end_is_cut_and_explained),
          TEST(shapes_and_work_go_to_the_running_kernel), TEST(instants_and_counters_are_points),
          TEST(a_run_joins_its_dispatch_by_lane_and_token),
          TEST(tasks_edges_phases_and_envelopes_keep_every_field),
          TEST(each_level_adds_its_markers), TEST(the_host_changes_the_level_of_a_running_device),
          TEST(a_start_before_a_pause_never_pairs_with_an_end_after_it),
          TEST(steps_add_to_totals_and_not_to_the_stream),
          TEST(markers_with_no_usable_lane_do_nothing), TEST(a_long_name_is_cut_between_characters))
