/* The Chrome export, as Perfetto's trace processor reads it. */
#include <inttypes.h>

#include "host/base/random.h"
#include "tests/support/check.h"
#include "tests/support/files.h"
#include "tests/support/json.h"
#include "tests/support/made_trace.h"
#include "tests/support/perfetto.h"
#include "tests/support/process.h"

#define ARG(key) "extract_arg(arg_set_id, 'args." key "')"

static void add_board_items(void) {
    static hp_attribute attributes[3];
    attributes[0] = (hp_attribute){test_text("bytes"), HP_VALUE_INTEGER, .integer = 4096};
    attributes[1] = (hp_attribute){test_text("ratio"), HP_VALUE_REAL, .real = 0.25};
    attributes[2] = (hp_attribute){test_text("task"), HP_VALUE_TEXT, .text = test_text("own")};
    test_make_span(HP_SPAN_ZONE, "load", 100, 110);
    test_make_span(HP_SPAN_ZONE, "inner", 110, 150);
    test_make_span(HP_SPAN_ZONE, "outer", 110, 150);
    hp_span *conv = test_make_span(HP_SPAN_KERNEL, "conv", 100, 150);
    conv->shape = test_text("8,8;3");
    conv->task = 9007199254740993;
    conv->dispatch = 90;
    conv->finish = 170;
    conv->attributes = attributes;
    conv->attribute_count = HP_COUNT(attributes);
    hp_span *next = test_make_span(HP_SPAN_KERNEL, "a\"\\\n\xFF", 150, 160);
    next->dispatch = 120;
    next->finish = 180;
    test_make_span(HP_SPAN_SUBMIT, "submit", 140, 155);
    test_make_span(HP_SPAN_PHASE, "poll", 95, 105);
    test_make_span(HP_SPAN_KERNEL, "relu", 200, HP_NO_TIME);
    test_point(HP_POINT_INSTANT, "irq", 105, 0);
    test_point(HP_POINT_LOSS, "", 210, 12);
    test_point(HP_POINT_COUNTER, "depth", 100, 3);
    test_point(HP_POINT_COUNTER, "depth", 100, 4);
    test_point(HP_POINT_COUNTER, "depth", 120, -1)->lane = test_lane("board", "idle");
    test_make_span(HP_SPAN_PHASE, "poll", 0, 1)->lane = test_lane("other", "scheduler");
}

static void every_kind_of_item_arrives_on_its_thread_at_its_time_and_depth(void) {
    test_trace(25000000)->origin = HP_ORIGIN_SIMULATOR;
    add_board_items();
    test_export("chrome");
    CHECK_PERFETTO(
        "export",
        {"select p.name, t.name from thread t join process p using (upid) "
         "where t.name is not null order by tid",
         "board (simulated)|main\n"
         "board (simulated)|main (phases)\n"
         "board (simulated)|main (submits)\n"
         "board (simulated)|main (dispatch to finish)\n"
         "board (simulated)|main (dispatch to finish) #2\n"
         "board (simulated)|idle\n"
         "other (simulated)|scheduler\n"},
        {"select thread, category, name, ts, dur, parent from " PERFETTO_BARS " order by ts, depth",
         "scheduler|phase|poll|0|40|\n"
         "main (dispatch to finish)|dispatch|conv (dispatched)|3600|3200|\n"
         "main (phases)|phase|poll|3800|400|\n"
         "main|kernel|conv|4000|2000|\n"
         "main|zone|load|4000|400|conv\n"
         "main|instant|irq|4200|0|load\n"
         "main|zone|outer|4400|1600|conv\n"
         "main|zone|inner|4400|1600|outer\n"
         "main (dispatch to finish) #2|dispatch|a\"\\\n\uFFFD (dispatched)|4800|2400|\n"
         "main (submits)|submit|submit|5600|600|\n"
         "main|kernel|a\"\\\n\uFFFD|6000|400|\n"
         "main|cut|relu (cut)|8000|0|\n"
         "main|loss|events lost|8400|0|\n"},
        {"select key, display_value from args join slice using (arg_set_id) "
         "where name in ('conv', 'relu (cut)', 'events lost') order by key",
         "args.bytes|4096\nargs.count|12\nargs.duration_ns|2000\nargs.lost|end\nargs.ratio|0.25\n"
         "args.shape|8,8;3\nargs.span_kind|kernel\nargs.task|9007199254740993\nargs.task "
         "(attribute)|own\n"},
        {"select name, ts, value from counter c join counter_track k on c.track_id = k.id "
         "order by c.id",
         "depth main|4000|3\ndepth main|4000|4\ndepth idle|4800|-1\n"});
}

enum {
    DEPTHS = 4
};

/* Zones that often share an end with a parent or a neighbour. Each is named after its depth, and
 * comes after its children, as from a device. Returns how many there are. */
static int add_nested_zones(hp_random *random, int steps) {
    int64_t starts[DEPTHS];
    int64_t now = 0;
    int depth = 0;
    int count = 0;
    for (int step = 0; step < steps || depth > 0; step++) {
        now += hp_random_below(random, 2) ? (int64_t)hp_random_below(random, 300000) : 0;
        if (depth == 0 || (step < steps && depth < DEPTHS && hp_random_below(random, 2))) {
            starts[depth++] = now;
            continue;
        }
        depth--;
        now += now == starts[depth] ? 10 : 0;
        test_make_span(HP_SPAN_ZONE, test_format("%d", depth), starts[depth], now);
        count++;
    }
    return count;
}

static void drift_never_breaks_nesting_and_a_wall_clock_gives_small_stamps(void) {
    test_trace(168000000);
    test_align(0, 1700000000123456789, 300);
    int count = add_nested_zones(&(hp_random){1}, 8000);
    test_export("chrome");
    CHECK_PERFETTO(
        "export", {PERFETTO_MISNESTED, "0\n"},
        {"select count(*), count(distinct track_id), sum(cast(name as int) != depth) from slice",
         test_format("%d|1|0\n", count)},
        {"select min(ts) >= 0, max(ts) < 10e9, min(" ARG("bound_ns") ") >= 10000 from slice",
         "1|1|1\n"},
        {"select round((1.0 * sum(" ARG("duration_ns") ") / sum(dur) - 1) * 1e5) from slice",
         "30\n"});
}

static void overlapping_rows_keep_their_exact_times_and_never_nest(void) {
    test_trace(1000000000)->origin = HP_ORIGIN_IMPORT;
    hp_random random = {2};
    for (int i = 0; i < 3000; i++) {
        int64_t start = (int64_t)hp_random_below(&random, 3000000);
        int64_t end = start + (int64_t)hp_random_below(&random, i % 10 ? 5000 : 2000000);
        test_make_span(HP_SPAN_KERNEL, test_format("%" PRId64 "-%" PRId64, start, end), start, end);
    }
    test_export("chrome");
    CHECK_PERFETTO("export", {PERFETTO_MISNESTED, "0\n"},
                   {"select count(*), max(depth), sum(name != ts || '-' || (ts + dur)) from slice",
                    "3000|0|0\n"});
}

static void nesting_deeper_than_perfetto_allows_goes_on_in_another_thread(void) {
    test_trace(1000000);
    for (int i = 0; i < 300; i++)
        test_make_span(HP_SPAN_ZONE, "recurse", i, 1000 - i);
    test_export("chrome");
    CHECK_PERFETTO("export", {PERFETTO_MISNESTED, "0\n"},
                   {"select thread, count(*), max(depth) from " PERFETTO_BARS " group by thread",
                    "main|250|249\nmain #2|50|49\n"});
}

static void a_table_of_durations_is_laid_end_to_end_and_says_so(void) {
    test_write("table.csv", "name,duration_ns\nconv,1001\nrelu,20\nconv,3000\n");
    test_result result = HILPROF(0, "export", "table.csv", "--to", "chrome", "-o", "table.json");
    CHECK_CONTAINS(result.err, "laid end to end");
    CHECK_PERFETTO("table.json",
                   {"select name, ts, dur, depth from slice order by ts",
                    "conv|0|1001|0\nrelu|1001|20|0\nconv|1021|3000|0\n"},
                   {"select distinct thread like '%(laid end to end)' from " PERFETTO_BARS, "1\n"});
}

static void a_recording_loses_no_span_and_no_nanosecond_on_its_way(void) {
    HILPROF(0, "record", "board:native", "-o", "run.hpc");
    HILPROF(0, "export", "run.hpc", "--to", "chrome", "-o", "run.json");
    yajl_val stats = test_json(HILPROF(0, "stats", "run.hpc", "--kind", "all", "--json").out);
    const char *rows = "";
    CHECK(test_json_count(stats, "rows") >= 12);
    for (size_t i = 0; i < test_json_count(stats, "rows"); i++) {
        yajl_val row = test_json_find(stats, test_format("rows/%zu", i));
        rows = test_format("%s%s|%" PRId64 "|%" PRId64 "\n", rows, test_json_text(row, "name"),
                           test_json_int(row, "count"), test_json_int(row, "total_ns"));
    }
    CHECK_PERFETTO("run.json", {PERFETTO_MISNESTED, "0\n"},
                   {"select name, count(*), sum(" ARG(
                        "duration_ns") ") total from slice "
                                       "where category in ('kernel', 'zone', 'submit', 'phase') "
                                       "group by category, name order by total desc, name",
                    rows});
}

static void the_nesting_query_finds_bars_that_partly_overlap(void) {
    test_write("bad.json", "[{\"ph\":\"X\",\"name\":\"a\",\"pid\":1,\"tid\":2,\"ts\":0,\"dur\":2},"
                           "{\"ph\":\"X\",\"name\":\"b\",\"pid\":1,\"tid\":2,\"ts\":1,\"dur\":2}]");
    CHECK_PERFETTO("bad.json", {PERFETTO_MISNESTED, "1\n"});
}

TEST_MAIN(TEST(every_kind_of_item_arrives_on_its_thread_at_its_time_and_depth),
          TEST(drift_never_breaks_nesting_and_a_wall_clock_gives_small_stamps),
          TEST(overlapping_rows_keep_their_exact_times_and_never_nest),
          TEST(nesting_deeper_than_perfetto_allows_goes_on_in_another_thread),
          TEST(a_table_of_durations_is_laid_end_to_end_and_says_so),
          TEST(a_recording_loses_no_span_and_no_nanosecond_on_its_way),
          TEST(the_nesting_query_finds_bars_that_partly_overlap))
