/* The a2a3 runtime's rules, through workload files. */
#include "tests/support/sim_runs.h"

#define AIC "{'op':'submit','kernels':[0,-1,-1]}"
#define AIV "{'op':'submit','kernels':[-1,1,-1]}"
#define BEGIN "{'op':'scope_begin'}"
#define END "{'op':'scope_end'}"
#define MAKES(floats)                                                                              \
    "{'op':'submit','kernels':[0,-1,-1],'args':[{'dir':'new','buffer':0,'shape':[" #floats "]}]}"
#define AFTER(ids) "{'op':'submit','kernels':[0,-1,-1],'after':[" ids "]}"
#define GRAPH "{'runtime':'host_build_graph','ops':["

static const hp_span *run_of(const test_loaded *loaded, uint64_t task, size_t index) {
    return test_task_span(loaded, HP_SPAN_KERNEL, task, index);
}

static const hp_span *envelope_of(const test_loaded *loaded, uint64_t task) {
    return test_task_span(loaded, HP_SPAN_SUBMIT, task, 0);
}

static const char *lane_name(const test_loaded *loaded, uint32_t lane) {
    return TEXT_OF(loaded, loaded->trace->lanes.items[lane].name);
}

static void cores_are_numbered_and_dealt_out_by_cluster(void) {
    const test_loaded *run =
        SIMULATE(test_workload("{'block_dim':3,'aicpu_thread_num':4,'ops':[" AIC "]}"));
    const char *lanes = "";
    for (uint32_t i = 0; i < run->trace->lanes.count; i++) {
        const hp_trace_lane *lane = &run->trace->lanes.items[i];
        lanes = test_format("%s%s:%s:%s ", lanes, lane_name(run, i), TEXT_OF(run, lane->kind),
                            lane->owner == HP_NONE ? "" : lane_name(run, lane->owner) + 6);
    }
    CHECK_TEXT(lanes, "AIC_0:aic:0 AIC_1:aic:1 AIC_2:aic:2 AIV_3:aiv:0 AIV_4:aiv:0 AIV_5:aiv:1 "
                      "AIV_6:aiv:1 AIV_7:aiv:2 AIV_8:aiv:2 Sched_0:scheduler: Sched_1:scheduler: "
                      "Sched_2:scheduler: Orch_3:orchestrator: ");
}

static void overheads_are_the_hardware_medians(void) {
    const test_loaded *run = SIMULATE(test_workload("{'block_dim':1,'ops':[" AIC "," AIC "]}"));
    const hp_span *first = run_of(run, 0, 0);
    const hp_span *queued = run_of(run, 1, 0);
    CHECK_NEAR(first->duration, 36.3 * TICKS_PER_US, 0.1);
    CHECK_NEAR(first->start - first->dispatch, 0.72 * TICKS_PER_US, 0.1);
    CHECK_NEAR(first->finish - first->end, 2.10 * TICKS_PER_US, 0.1);
    CHECK(first->start <= queued->dispatch && queued->dispatch < first->end);
    CHECK_NEAR(queued->start - first->end, 0.82 * TICKS_PER_US, 0.1);
    CHECK_NEAR(envelope_of(run, 0)->duration, 0.28 * TICKS_PER_US, 0.1);
    CHECK_NEAR(test_span(run, NULL, "dispatch", 0)->duration, 2.38 * TICKS_PER_US, 0.1);
    CHECK_NEAR(test_span(run, NULL, "complete", 0)->duration, 2.18 * TICKS_PER_US, 0.1);

    first = run_of(SIMULATE("w.json", "--overheads", "head=3,tail=5"), 0, 0);
    CHECK_INT(first->start - first->dispatch, 3 * TICKS_PER_US);
    CHECK_INT(first->finish - first->end, 5 * TICKS_PER_US);
}

static void nothing_is_queued_while_another_scheduler_has_an_idle_core(void) {
    const test_loaded *run = SIMULATE(
        test_workload("{'block_dim':3,'aicpu_thread_num':4,'ops':[%s]}", test_repeat(AIC, 3)));
    for (uint32_t task = 0; task < 3; task++)
        CHECK_INT(run_of(run, task, 0)->lane, task);
}

static void a_mix_task_goes_first_and_takes_the_matching_cores_of_one_cluster(void) {
    const test_loaded *run = SIMULATE(test_workload(
        "{'block_dim':2,'aicpu_thread_num':2,'ops':[" AIC ",{'op':'submit','kernels':[2,-1,3]},"
        "{'op':'submit','kernels':[-1,-1,4]}]}"));
    CHECK_TEXT(lane_name(run, test_span(run, NULL, "func_2", 0)->lane), "AIC_0");
    CHECK_TEXT(lane_name(run, test_span(run, NULL, "func_3", 0)->lane), "AIV_3");
    CHECK_TEXT(lane_name(run, test_span(run, NULL, "func_0", 0)->lane), "AIC_1");
    CHECK_INT(run->tasks.items[2].funcs[1], 4);
    CHECK_INT(run->tasks.items[2].funcs[2], HP_NONE);
}

static void sync_start_waits_until_all_its_cores_are_idle(void) {
    const test_loaded *run = SIMULATE(test_workload(
        "{'block_dim':4,'ops':[{'op':'submit','kernels':[0,-1,-1],'cost_us':100},"
        "{'op':'submit','kernels':[0,-1,-1],'blocks':4,'sync_start':true}," AIC "]}"));
    CHECK(run_of(run, 1, 0)->dispatch > run_of(run, 0, 0)->finish);
    CHECK_INT(run_of(run, 1, 3)->start, run_of(run, 1, 0)->start);
    CHECK(run_of(run, 2, 0)->dispatch > run_of(run, 1, 0)->dispatch);
}

static void tasks_are_linked_thirty_at_a_time_or_after_a_wait(void) {
    const test_loaded *run = SIMULATE(test_workload("{'ops':[%s]}", test_repeat(AIV, 100)),
                                      "--overheads", "submit=0.02");
    int64_t half_a_phase = test_span(run, NULL, "dispatch", 0)->duration / 2;
    CHECK_INT(run_of(run, 0, 0)->dispatch - half_a_phase, envelope_of(run, 29)->end);

    run = SIMULATE("w.json", "--overheads", "submit=100");
    CHECK_NEAR(run_of(run, 0, 0)->dispatch - half_a_phase - envelope_of(run, 0)->end,
               32 * 0.1 * TICKS_PER_US, 0.1);
}

static void the_orchestrator_can_join_the_schedulers(void) {
    test_workload("{'block_dim':2,'aicpu_thread_num':2,'ops':[" AIC "," AIC "]}");
    CHECK_INT(test_span_count(SIMULATE("w.json"), "Orch_1", "dispatch"), 0);
    CHECK_INT(test_span_count(SIMULATE("w.json", "--orch-to-sched"), "Orch_1", "dispatch"), 1);
}

static void a_full_window_holds_a_submit_inside_its_envelope(void) {
    test_workload("{'ops':[%s]}", test_repeat(BEGIN "," AIC "," END, 4));
    const test_loaded *run = SIMULATE("w.json", "--task-window", "4");
    CHECK(envelope_of(run, RING(1, 2))->end < run_of(run, RING(1, 0), 0)->start);
    CHECK_INT(envelope_of(run, RING(1, 3))->start, envelope_of(run, RING(1, 2))->end);
    CHECK(envelope_of(run, RING(1, 3))->end > run_of(run, RING(1, 0), 0)->finish);
}

static void a_producer_retires_only_after_its_consumers(void) {
    test_workload("{'ops':[" BEGIN "," AIC "," END ",{'op':'submit','kernels':[0,-1,-1],"
                  "'cost_us':500,'after':[4294967296]}," BEGIN "," AIC "," AIC "," AIC "," END
                  "]}");
    const test_loaded *run = SIMULATE("w.json", "--task-window", "4");
    CHECK(envelope_of(run, RING(1, 3))->end > run_of(run, 0, 0)->finish);
}

static void edges_are_recorded_from_tasks_that_have_retired(void) {
    test_workload("{'buffers':[{'bytes':64,'external':true}],'ops':[" BEGIN
                  ",{'op':'dummy','args':[{'dir':'out','buffer':0,'shape':[4]}]}," END ",%s,"
                  "{'op':'dummy','args':[{'dir':'in','buffer':0,'shape':[4]}]}]}",
                  test_repeat(BEGIN "," AIC "," END, 9));
    const test_loaded *run = SIMULATE("w.json", "--task-window", "4");
    CHECK_TEXT(test_edges(run->edges.items, run->edges.count), "4294967296>0 ");
}

/* Pieces of 2, 1 and then `last` KiB in a heap of 4, of which only the first can be given back. */
static const char *heap_workload(const char *last) {
    return test_workload("{'buffers':[{}],'ops':[" BEGIN
                         "," MAKES(257) "," END "," BEGIN "," MAKES(1) ",%s," END "]}",
                         last);
}

static void a_piece_that_wraps_must_end_strictly_before_the_oldest_live_byte(void) {
    const test_loaded *run = SIMULATE(heap_workload(MAKES(256)), "--heap", "4K");
    CHECK(envelope_of(run, RING(1, 2))->end < run_of(run, RING(1, 0), 0)->start);

    run = SIMULATE(heap_workload(MAKES(256) "," MAKES(256)), "--heap", "4K");
    CHECK(envelope_of(run, RING(1, 3))->end > run_of(run, RING(1, 0), 0)->finish);

    const char *message = HILPROF(2, "sim", heap_workload(MAKES(512)), "--heap", "4K").err;
    CHECK_CONTAINS(message, "ops[5]: error 2 (heap full)");
    CHECK_CONTAINS(message, "r1t1, waits for its scope at depth 1 to end; raise --heap");
}

static void a_scope_takes_one_task_less_than_the_window(void) {
    HILPROF(0, "sim", test_workload("{'ops':[%s]}", test_repeat(AIC, 63)), "--task-window", "64");
    test_workload("{'ops':[%s]}", test_repeat(AIC, 64));
    const char *message = HILPROF(2, "sim", "w.json", "--task-window", "64").err;
    CHECK_CONTAINS(message, "w.json:1: ops[63]: error 1");
    CHECK_CONTAINS(message, "raise --task-window");
    const test_loaded *run = test_load("run.hpc");
    CHECK(!run->trace->complete);
    CHECK_INT(run->tasks.count, 63);
}

static void runtime_errors_have_their_numbers_and_say_what_to_change(void) {
    const struct {
        const char *workload;
        const char *flag;
        const char *message;
    } cases[] = {
        {"{'buffers':[{}],'ops':[" MAKES(2000) "]}", "--heap=4K",
         "error 2 (heap full): submit 0 needs 8192 bytes"},
        {"{'ops':[" BEGIN "," BEGIN "," BEGIN "," AIC "," AIC "," BEGIN "," AIC "," AIC "," END
         "," END "," END "," END "]}",
         "--task-window=4",
         "error 3 (task window full): submit 3 waits for a place in ring 3, which holds 3 tasks; "
         "the ring's oldest task, r3t0, waits for its scope at depth 3 to end"},
        {"{'ops':[" AIC "," AIC "," AFTER("0,1") "," AFTER("0,1") "]}", "--edge-pool=3",
         "error 4 (edge pool full): t3 waits for 2 edge nodes, and ring 0 has 1 of 3 free; the "
         "ring's oldest task, t0, waits for its consumer t3 to be linked; raise --edge-pool"},
        {"{'ops':[{'op':'scope_begin','manual':true}," BEGIN "," END "," END "]}", "--steps",
         "error 5 (bad arguments): an automatic scope begins inside a manual one"},
        {test_format("{'ops':[%s,%s]}", test_repeat(BEGIN, 64), test_repeat(END, 64)), "--steps",
         "ops[63]: error 5 (bad arguments): scopes go more than 64 deep"},
        {"{'ops':[" AFTER("0") "]}", "--steps", "comes after t0, which was not submitted"},
        {"{'ops':[]}", "--aicpu-threads=1", "leaves no scheduler"},
        {"{'ops':[]}", "--aicpu-threads=2", "cannot own 24 clusters, only 21"},
        {"{'ops':[{'op':'submit','kernels':[0,1,-1],'blocks':3,'sync_start':true}]}",
         "--block-dim=2", "error 7 (sync_start): submit 0 would start 3 blocks together on 2 cl"},
        {"{'ops':[{'op':'submit','kernels':[-1,1,-1],'blocks':5,'sync_start':true}]}",
         "--block-dim=2", "on 4 vector cores; raise --block-dim"},
        {GRAPH AIC "," AFTER("3") "," AFTER("0,3") "," AFTER("2") "]}", "--steps",
         "error 100 (deadlock): t3 waits for t2, which waits for t3; remove one"},
        {GRAPH AFTER("1") "]}", "--steps", "t0 comes after t1, which was not submitted"},
        {test_format(GRAPH AIC ",%s]}", test_repeat(AFTER("0"), 129)), "--steps",
         "t0 has 129 successors"},
    };
    for (size_t i = 0; i < HP_COUNT(cases); i++)
        CHECK_CONTAINS(HILPROF(2, "sim", test_workload("%s", cases[i].workload), cases[i].flag).err,
                       cases[i].message);
}

static void a_host_built_graph_has_plain_ids_given_edges_and_no_orchestrator(void) {
    const test_loaded *run =
        SIMULATE(test_workload(GRAPH AFTER("1") "," BEGIN "," AIC "," END "]}"), "--block-dim=1");
    CHECK_TEXT(test_edges(run->edges.items, run->edges.count), "1>0 ");
    CHECK(run_of(run, 0, 0)->dispatch > run_of(run, 1, 0)->finish);
    CHECK_INT(run->trace->counts.spans[HP_SPAN_SUBMIT], 0);
    CHECK_TEXT(lane_name(run, (uint32_t)run->trace->lanes.count - 1), "Sched_2");
}

static void a_bad_file_is_refused_by_place_and_cause_before_anything_is_written(void) {
#define USES(arg) "{'buffers':[{'bytes':64,'external':true},{}],'ops':[{'op':'dummy','args':[" arg
    const char *const cases[][2] = {
        {"{'ops':[\n{'op':'sumbit'}]}", "w.json:2: ops[0].op is \"sumbit\""},
        {"{'ops':[{'op':'submit','kernels':[0,-1,-1],'sync_strat':true}]}", "sync_strat"},
        {"{'ops':[{'op':'submit','kernels':[0]}]}", "ops[0].kernels: expected three ids"},
        {"{'ops':[{'op':'submit','kernels':[0,1,2],'blocks':0}]}", "ops[0].blocks is 0"},
        {"{'ops':[" END "]}", "a scope ends that never began"},
        {"{'ops':[" BEGIN "]}", "1 more scopes begin than end"},
        {"{'ops':[" AIC ",", "w.json:1"},
        {"{'ops':{}}", "ops is"},
        {"{'block_dim':25,'ops':[]}", "block_dim is 25"},
        {"{'kernels':[{'id':1,'cost_us':-2}],'ops':[]}", "kernels[0].cost_us is -2"},
        {"{'kernels':[{'id':1},{'id':1}],'ops':[]}", "kernel 1 is described twice"},
        {USES("{'dir':'in','buffer':2,'shape':[1]}]}]}"), "buffer 2 is not among the 2"},
        {USES("{'dir':'in','buffer':1,'shape':[1]}]}]}"), "no task has made this buffer yet"},
        {USES("{'dir':'new','buffer':0,'shape':[1]}]}]}"), "an external buffer cannot be"},
        {USES("{'dir':'in','buffer':0,'shape':[17]}]}]}"), "byte 68 of a buffer of 64"},
        {USES("{'dir':'in','buffer':0,'shape':[1,1,1,1,1,1]}]}]}"), "6 dimensions"},
        {USES("{'dir':'in','buffer':0,'shape':[1,1],'strides':[1]}]}]}"), "1 strides for 2"},
        {test_format(USES("%s]}]}"), test_repeat("{'dir':'in','buffer':0,'shape':[1]}", 17)),
         "17 tensors, and a task may have 16"},
    };
    test_write("run.hpc", "an earlier capture");
    for (size_t i = 0; i < HP_COUNT(cases); i++)
        CHECK_CONTAINS(HILPROF(2, "sim", test_workload("%s", cases[i][0])).err, cases[i][1]);
    CHECK_TEXT(test_read("run.hpc", NULL), "an earlier capture");
}

TEST_MAIN(TEST(cores_are_numbered_and_dealt_out_by_cluster),
          TEST(overheads_are_the_hardware_medians),
          TEST(nothing_is_queued_while_another_scheduler_has_an_idle_core),
          TEST(a_mix_task_goes_first_and_takes_the_matching_cores_of_one_cluster),
          TEST(sync_start_waits_until_all_its_cores_are_idle),
          TEST(tasks_are_linked_thirty_at_a_time_or_after_a_wait),
          TEST(the_orchestrator_can_join_the_schedulers),
          TEST(a_full_window_holds_a_submit_inside_its_envelope),
          TEST(a_producer_retires_only_after_its_consumers),
          TEST(edges_are_recorded_from_tasks_that_have_retired),
          TEST(a_piece_that_wraps_must_end_strictly_before_the_oldest_live_byte),
          TEST(a_scope_takes_one_task_less_than_the_window),
          TEST(runtime_errors_have_their_numbers_and_say_what_to_change),
          TEST(a_host_built_graph_has_plain_ids_given_edges_and_no_orchestrator),
          TEST(a_bad_file_is_refused_by_place_and_cause_before_anything_is_written))
