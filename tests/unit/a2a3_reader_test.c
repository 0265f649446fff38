/* Small captures that show what the runtime's samples do not: damage, rare fields and other
 * layouts. */
#include <string.h>
#include <sys/stat.h>

#include "host/formats/readers.h"
#include "host/trace/times.h"
#include "tests/support/a2a3_listing.h"
#include "tests/support/check.h"
#include "tests/support/files.h"

/* The texts have ' for ". */
static void write_json(const char *path, const char *text) {
    char *json = test_format("%s", text);
    for (char *at = json; (at = strchr(at, '\''));)
        *at = '"';
    test_write(path, json);
}

static test_listing read_json(const char *text) {
    write_json("l2_perf_records.json", text);
    return test_list_file("l2_perf_records.json");
}

static const char *refusal_of(const char *path) {
    hp_error error;
    CHECK(!hp_trace_open(path, &error));
    return test_format("%s", error.message);
}

static const char *refusal(const char *text) {
    write_json("c.json", text);
    return refusal_of("c.json");
}

#define RUN_OF(task, core, type, times)                                                            \
    "{'task_id':" #task ",'func_id':0,'core_id':" #core ",'core_type':'" type "'," times "}"
#define US(start, end) "'start_time_us':" #start ",'end_time_us':" #end
#define HANDED(dispatch, finish) ",'dispatch_time_us':" #dispatch ",'finish_time_us':" #finish
#define CHIP "'metadata':{'clock_freq_hz':50000000,'core_types':['aic','aiv','aiv']}"

static void zero_is_a_dispatch_time_only_beside_a_finish(void) {
    test_listing level_1 = read_json(
        "{'version':1,'tasks':[" RUN_OF(7, 0, "aic", US(0, 1.5) HANDED(0.000, 0.000)) "]}");
    CHECK_TEXT(level_1.runs, "AIC_0 func_0 t7 0..1500\n");
    CHECK_CONTAINS(level_1.about, "level 1");
    test_listing level_2 =
        read_json("{'version':1,'tasks':[" RUN_OF(7, 0, "aic", US(1, 2) HANDED(0.000, 3)) "]}");
    CHECK_TEXT(level_2.runs, "AIC_0 func_0 t7 1000..2000, 0..3000\n");
    CHECK_CONTAINS(level_2.about, "level 2");
}

static void ticks_and_ids_above_2_to_the_53_stay_exact_in_any_order_of_keys(void) {
    test_listing got =
        read_json("{'aicpu_tasks':[[1,9,89908600859333547,89908600859367649]],'aicore_tasks':"
                  "[[1,18446744073709551613,9,89908600859334065,89908600859365901,3]]," CHIP "}");
    CHECK_TEXT(got.runs,
               "AIV_1 func_-1 t18446744073709551613 89908600859334065..89908600859365901, "
               "89908600859333547..89908600859367649 receive_ticks=3\n");
    CHECK_TEXT(got.tokens, "AIV_1 89908600859334065 #9\n");
    CHECK_CONTAINS(got.warnings, "no deps.json");
    CHECK_CONTAINS(refusal("{'aicore_tasks':[[1,0,9,8.990860085933406e+16,89908600859365901]]}"),
                   "a tool has rounded it");
}

static void each_vector_core_gets_its_own_kernel_and_allocations_are_found(void) {
    write_json("name_map_case.json", "{'callable_id_to_name':{'4':'A','5':'B','6':'C'}}");
    write_json("deps.json",
               "{'edges':[{'pred':'9','succ':'1'},{'pred':'9','succ':'1'},{'pred':'1','succ':'2',"
               "'flags':['wait']},{'pred':'9','succ':'2','flags':['retain']}],'tasks':["
               "{'task_id':'1','scope':'auto','kernel_ids':[4,5,6],'args':[{'shape':[2,3]},{},"
               "{'shape':[7]}]},{'task_id':'2','scope':'manual','kernel_ids':[-1,5,-1]},"
               "{'task_id':'3','kernel_ids':[-1,-1,-1]}]}");
    test_listing got = read_json("{" CHIP ",'aicore_tasks':[[0,1,1,10,20],[1,1,1,10,20],"
                                 "[2,1,1,10,20],[2,2,2,30,40],[2,2,3,40,50]]}");
    CHECK_TEXT(got.runs, "AIC_0 A[2,3;7] t1 10..20\nAIV_1 B[2,3;7] t1 10..20\n"
                         "AIV_2 B t2 30..40\nAIV_2 B t2 40..50\nAIV_2 C[2,3;7] t1 10..20\n");
    CHECK_TEXT(got.tasks,
               "9 ,, x1 flags 4\n1 A,B,C x1 flags 0\n2 ,B, x2 flags 2\n3 ,, x1 flags 0\n");
    CHECK_TEXT(got.edges, "1>2\n9>1\n");
    CHECK_CONTAINS(got.warnings, "make no task wait, and are left out (1 of them)");
}

static void a_deps_file_of_another_run_or_a_broken_one_does_not_pass_in_silence(void) {
    write_json("deps.json", "{'tasks':[{'task_id':'1','kernel_ids':[-1,0,-1]}],'edges':[]}");
    CHECK_CONTAINS(read_json("{" CHIP ",'aicore_tasks':[[0,1,1,10,20],[1,2,1,10,20]]}").warnings,
                   "from another run: kernel runs do not fit its tasks (2 of them)");
    write_json("deps.json", "{'tasks':[\n{'task_id':'x'}]}");
    CHECK_CONTAINS(refusal_of("l2_perf_records.json"), "deps.json:2: tasks[0].task_id is \"x\"");
}

static void rows_without_a_partner_are_counted_and_repeated_tokens_pair_in_order(void) {
    test_listing got = read_json(
        "{" CHIP
        ",'aicore_tasks':[[0,1,1,10,20],[0,2,1,30,40],[1,3,1,10,20],[2,4,1,90000000000,0]],"
        "'aicpu_tasks':[[0,1,9,21],[0,1,29,0],[1,2,5,6],[2,1,0,90000000050]]}");
    CHECK_TEXT(got.runs,
               "AIC_0 func_-1 t1 10..20, 9..21\nAIC_0 func_-1 t2 30..40, 29..\n"
               "AIV_1 func_-1 t3 10..20\nAIV_2 func_-1 t4 90000000000.., ..90000000050\n");
    CHECK_CONTAINS(got.about, "lost 2");
    CHECK_CONTAINS(got.warnings, "no kernel run and are left out (1 of them)");
    CHECK_CONTAINS(got.warnings, "so no dispatch or finish (1 of them)");
}

#define STEP(name, index, task, start, end)                                                        \
    "{'phase':'" name "','submit_idx':" #index ",'task_id':" #task "," US(start, end) "}"

static void runs_outside_their_dispatch_and_finish_are_counted(void) {
    test_listing read = read_json("{" CHIP ",'aicore_tasks':[[0,1,1,10,20],[0,2,2,30,40],"
                                  "[0,3,3,50,60]],'aicpu_tasks':[[0,1,11,21],[0,2,29,39],"
                                  "[0,3,50,60]]}");
    CHECK_CONTAINS(read.warnings, "their head or tail is negative (2 of them)");
}

static void steps_fold_into_envelopes_that_remember_fanin_or_else_params(void) {
    static const char *const steps[] = {
        STEP("orch_alloc", 0, -1, 1, 2),     STEP("orch_params", 0, 5, 2, 4),
        STEP("orch_fanin", 0, 5, 4, 5),      STEP("orch_finalize", 0, 5, 5, 7),
        STEP("orch_scope_end", 0, -1, 8, 9), STEP("orch_params", 1, 6, 10, 11),
        STEP("orch_alloc", 1, 6, 11, 14),    STEP("unknown", 1, -1, 15, 16),
        STEP("orch_fanin", 2, 7, 20, 21),    STEP("orch_submit", 2, 7, 19, 22)};
    const char *list = steps[0];
    for (size_t i = 1; i < HP_COUNT(steps); i++)
        list = test_format("%s,%s", list, steps[i]);
    test_listing got = read_json(
        test_format("{'version':2,'tasks':[],'aicpu_orchestrator_phases':[[],[%s]]}", list));
    CHECK_TEXT(got.others,
               "phase Orch_1 scope_end 8000..9000\n"
               "phase Orch_1 unknown 15000..16000\n"
               "submit Orch_1 submit t5 1000..7000 submit_index=0 handoff_ticks=2000\n"
               "submit Orch_1 submit t6 10000..14000 submit_index=1 handoff_ticks=3000\n"
               "submit Orch_1 submit t7 19000..22000 submit_index=2\n");
    CHECK_CONTAINS(got.totals, "Orch_1 task+heap_alloc 21000 4000/3\n");
    CHECK_CONTAINS(got.totals, "Orch_1 param_copy 21000 3000/3\n");
}

static void a_special_builds_step_totals_are_read(void) {
    CHECK_TEXT(read_json("{'version':2,'tasks':[],'aicpu_scheduler_phases':[[],[]],"
                         "'aicpu_orchestrator':{" US(0, 9) ",'submit_count':4,"
                                                           "'phase_us':{'sync':1.5,'heap':2}}}")
                   .totals,
               "Orch_1 heap 9000 2000/4\nOrch_1 sync_tensormap 9000 1500/4\n");
}

static void unknown_phases_and_their_fields_are_kept(void) {
    test_listing got = read_json(
        "{" CHIP ",'aicore_tasks':[],'news':1,'aicpu_scheduler_phases':[[{'kind':'nap',"
        "'start_cycles':5,'end_cycles':6,'loop_iter':2,'tasks_processed':3,'task_id':8,"
        "'local_at_end':[1,2,3]}],[]],'aicpu_orchestrator_phases':[[{'submit_idx':0,'task_id':8,"
        "'start_cycles':1,'end_cycles':2}]]}");
    CHECK_TEXT(got.others, "phase Sched_0 nap t8 5..6 loop=2 tasks=3 queue_hits=0 queue_misses=0 "
                           "local_at_end_aic=1 local_at_end_aiv=2 local_at_end_mix=3\n"
                           "submit Orch_1 submit t8 1..2 submit_index=0\n");
    CHECK_CONTAINS(got.warnings, "\"news\" is unknown");
}

#define DISPATCH(start, end) "{'phase':'dispatch'," US(start, end) "}"

static void a_core_with_no_listed_owner_belongs_to_the_thread_that_dispatched_most(void) {
    static const char *const runs[] = {
        RUN_OF(1, 0, "aic", US(2, 3) HANDED(1, 4)), RUN_OF(2, 0, "aic", US(12, 13) HANDED(11, 14)),
        RUN_OF(3, 0, "aic", US(22, 23) HANDED(21, 24)), RUN_OF(4, 2, "aiv", US(2, 3) HANDED(1, 4))};
    test_listing got = read_json(test_format(
        "{'version':2,'tasks':[%s,%s,%s,%s],'aicpu_scheduler_phases':[[%s],[%s,%s]]}", runs[0],
        runs[1], runs[2], runs[3], DISPATCH(0, 2), DISPATCH(10, 12), DISPATCH(20, 21)));
    CHECK_TEXT(got.lanes,
               "AIC_0 aic<Sched_1\nAIV_2 aiv<Sched_0\nSched_0 scheduler<\nSched_1 scheduler<\n");
}

static hp_trace *open_with_anchors(int last_ticks) {
    write_json(
        "c.json",
        test_format("{'metadata':{'clock_freq_hz':1000000,'core_types':['aic'],'clock_anchors':{"
                    "'raw_device_timestamp_unit':'device_uptime_us','samples':["
                    "{'position':'pre_host_orchestration','error':'busy'},"
                    "{'position':'pre_host_orchestration','host_before_ns':4999900,"
                    "'device_cycles':100,'host_after_ns':5000100},"
                    "{'position':'post_device_execution','host_before_ns':%d,"
                    "'device_cycles':%d,'host_after_ns':%d}]},'host_capture':{'status':"
                    "'dropped','dropped_records':3}},'aicore_tasks':[[0,0,1,600,900]],"
                    "'host_orchestrator_phases':[[{'submit_idx':0,'task_id':0,"
                    "'start_host_ns':5001000,'end_host_ns':5002000}]]}",
                    4900000 + last_ticks * 1000, last_ticks, 4900000 + last_ticks * 1000));
    hp_error error;
    hp_trace *trace = hp_trace_open("c.json", &error);
    CHECK_OK(trace, &error);
    return trace;
}

static void a_stamp_outside_the_anchors_leaves_the_device_unaligned_after_the_host(void) {
    hp_trace *trace = open_with_anchors(1100);
    CHECK_NEAR(hp_trace_place(trace, 0, 600).host_ns, 5500000, 1000);
    CHECK_INT(hp_trace_bound_ns(trace), 100 + 1000);
    CHECK_CONTAINS(test_list(trace).about, "lost 3 incomplete");
    hp_trace_close(trace);
    trace = open_with_anchors(899);
    CHECK_INT(hp_trace_place(trace, 0, 600).host_ns, 5002000);
    CHECK_INT(hp_trace_bound_ns(trace), HP_NO_TIME);
    CHECK_CONTAINS(test_list(trace).warnings, "unaligned");
    hp_trace_close(trace);
}

static void other_layouts_and_bad_records_are_refused_by_name(void) {
    static const char *const cases[][2] = {
        {"{" CHIP ",\n'aicore_tasks':[[0,1,1,10,20,0,0]]}",
         "c.json:2: aicore_tasks[0]: unknown layout: a row of 7 columns"},
        {"{'aicore_tasks':[],'scheduler_tasks':{'records':[]}}", "scheduler_tasks: unknown layout"},
        {"{'version':5,'tasks':[]}", "version is 5, expected 0 to 4"},
        {"{'l2_perf_level':1}", "has neither"},
        {"{'tasks':[],'aicore_tasks':[]}", "has both"},
        {"{'version':1,'tasks':[],'tasks':[]}", "tasks: given twice"},
        {"{'aicore_tasks':[]}", "has no \"metadata\""},
        {"{" CHIP ",'aicore_tasks':[[3,1,1,10,20]]}", "a kernel ran on core 3"},
        {"{" CHIP ",'aicore_tasks':[[0,1,1,20,10]]}", "aicore_tasks[0]: it ends before it starts"},
        {"{" CHIP ",'aicore_tasks':[],'aicpu_scheduler_phases':[[" DISPATCH(1, 2) "]]}",
         "some times are in microseconds"},
        {"{'tasks':[],'aicpu_scheduler_phases':[" DISPATCH(1, 2) "]}", "one thread's array"},
        {"{'tasks':[" RUN_OF(1, 0, "gpu", US(1, 2)) "]}", "\"gpu\", expected aic or aiv"},
        {"{'tasks':[" RUN_OF(1, 0, "aic", US(1, 2)) ",", "cut short"},
        {"{'tasks':[{'task_id':'0','scope':'auto'}]}", "this is a deps.json"},
    };
    for (size_t i = 0; i < HP_COUNT(cases); i++)
        CHECK_CONTAINS(refusal(cases[i][0]), cases[i][1]);
}

static void a_folder_opens_if_it_has_exactly_one_capture(void) {
    static const char capture[] = "{'version':0,'tasks':[" RUN_OF(1, 0, "aic", US(1, 2)) "]}";
    CHECK_INT(mkdir("run [1]", 0777), 0);
    CHECK_CONTAINS(refusal_of("run [1]"), "name a file in it");
    write_json("run [1]/perf_swimlane_20260401_1.json", capture);
    write_json("run [1]/perf_swimlane_20260401_1.json.gz", capture);
    write_json("run [1]/name_map.json", "{'callable_id_to_name':{'0':'conv'}}");
    CHECK_TEXT(test_list_file("run [1]/").runs, "AIC_0 conv t1 1000..2000\n");
    write_json("run [1]/perf_swimlane_20260401_2.json", capture);
    CHECK_CONTAINS(refusal_of("run [1]"), "2 captures");
}

TEST_MAIN(TEST(zero_is_a_dispatch_time_only_beside_a_finish),
          TEST(ticks_and_ids_above_2_to_the_53_stay_exact_in_any_order_of_keys),
          TEST(each_vector_core_gets_its_own_kernel_and_allocations_are_found),
          TEST(a_deps_file_of_another_run_or_a_broken_one_does_not_pass_in_silence),
          TEST(rows_without_a_partner_are_counted_and_repeated_tokens_pair_in_order),
          TEST(runs_outside_their_dispatch_and_finish_are_counted),
          TEST(steps_fold_into_envelopes_that_remember_fanin_or_else_params),
          TEST(a_special_builds_step_totals_are_read),
          TEST(unknown_phases_and_their_fields_are_kept),
          TEST(a_core_with_no_listed_owner_belongs_to_the_thread_that_dispatched_most),
          TEST(a_stamp_outside_the_anchors_leaves_the_device_unaligned_after_the_host),
          TEST(other_layouts_and_bad_records_are_refused_by_name),
          TEST(a_folder_opens_if_it_has_exactly_one_capture))
