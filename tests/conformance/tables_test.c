/* Real profiles. The expected values come from Python's csv, decimal and zlib modules. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <zlib.h>

#include "host/formats/readers.h"
#include "tests/support/check.h"
#include "tests/support/files.h"

typedef struct {
    uint64_t kernels;
    int64_t total_ns;
    uint32_t crc;      /* of a line "NAME|SHAPE|START|DURATION" for each; -1 for no time */
    uint64_t counters; /* numeric attributes that are not labels */
    double counter_sum;
} summary;

static const struct sample {
    const char *path;
    summary expected;
    size_t lanes;
    const char *warning;
} samples[] = {
    {"ascend/real/advisor_quoted_tab_46col.csv",
     {29, 10061159, 0x0CE6518D, 783, 690383995.416},
     1,
     NULL},
    {"ascend/real/arithmetic_33col.csv",
     {591, 396807040, 0x0E848AAF, 8975, 4542549416418.07},
     3,
     NULL},
    {"ascend/real/cnn_level0_8col.csv", {191, 94344340, 0x82CF8343, 191, 0.0}, 2, NULL},
    {"ascend/real/cnn_level1_rank0_46col.csv",
     {191, 114865613, 0xDE281A70, 5003, 540036388.975},
     3,
     NULL},
    {"ascend/real/l0_bandwidth_32col.csv",
     {21, 37370966, 0x3F464BCE, 180, 2205729609.8395},
     3,
     "wrong number of cells"},
    {"ascend/real/l0_bandwidth_spreadsheet_times.csv",
     {21, 44520806, 0x00956A94, 194, 2926414919.2635},
     3,
     "dropped a start time"},
    {"ascend/real/llm_train_rank0_47col.csv.xz",
     {2463, 651464360, 0xA433C5B0, 66111, 15340362430.594},
     2,
     NULL},
    {"ascend/real/op_summary_names_32col.csv",
     {21, 37370966, 0x3F464BCE, 180, 2205729609.8395},
     3,
     "wrong number of cells"},
    {"gpu/ncu-long-scaled-units.csv", {1, 6460, 0xE4737D16, 45, 376222352688.8}, 1, NULL},
    {"gpu/ncu-wide-made-up.csv", {2, 1220510, 0x68AE037E, 21, 19759906.2}, 1, NULL},
    {"gpu/nsys-cuda_gpu_trace.csv", {1, 13935631, 0x95351A82, 9, 1220.0}, 1, NULL},
    {"gpu/rocprof-mixbench-mi200.csv.xz",
     {167, 42828358, 0xAA52BF4F, 167668, 1563800577169.0},
     1,
     NULL},
    {"accel-sim/run-387/stats.csv", {387, 0, 0x3B8A2461, 3870, 1643368.0}, 1, NULL},
    {"accel-sim/simpletorch/stats.csv", {1101, 0, 0x331531D8, 11010, 12953783.0}, 1, NULL},
    {"accel-sim/ctx/stats_ctx_0x2356c30", {2, 0, 0xFAA8FDCD, 20, 1983496.0}, 1, NULL},
    {"selection/ascend-cnn.csv", {187, 8873737, 0x63881B82, 2057, 540019784.759}, 1, NULL},
    {"selection/ascend-llm.csv", {2448, 231290100, 0xF1E0D375, 26928, 15339944598.744}, 1, NULL},
    {"selection/mixbench.csv", {167, 42828358, 0xCEE4042F, 1837, 68391719375.0}, 1, NULL},
    {"selection/tt-clip.csv", {1872, 63218148, 0x49BD6909, 11232, 281981040.0}, 1, NULL},
    {"selection/tt-oft.csv", {1571, 197010388, 0xCD037817, 9426, 832348057.0}, 1, NULL},
    {"selection/tt-segformer.csv", {519, 127591364, 0xD42288BA, 3114, 615219727.0}, 1, NULL},
};

typedef struct {
    const hp_trace *trace;
    summary seen;
} tally;

static bool add_span(void *context, const hp_span *span, hp_error *error) {
    (void)error;
    const hp_trace *trace = ((tally *)context)->trace;
    summary *seen = &((tally *)context)->seen;
    const char *line =
        test_format("%s|%s|%" PRId64 "|%" PRId64 "\n", hp_trace_text(trace, span->name),
                    hp_trace_text(trace, span->shape), span->start == HP_NO_TIME ? -1 : span->start,
                    span->duration == HP_NO_TIME ? -1 : span->duration);
    seen->kernels++;
    seen->total_ns += span->duration == HP_NO_TIME ? 0 : span->duration;
    seen->crc = (uint32_t)crc32_z(seen->crc, (const Bytef *)line, strlen(line));
    for (uint32_t i = 0; i < span->attribute_count; i++) {
        const hp_attribute *value = &span->attributes[i];
        if (value->is_label || value->type == HP_VALUE_TEXT)
            continue;
        seen->counters++;
        seen->counter_sum += value->type == HP_VALUE_REAL ? value->real : (double)value->integer;
    }
    return true;
}

static void check_sample(const struct sample *sample) {
    printf("\n    %s ", sample->path);
    hp_error error;
    hp_trace *trace = hp_trace_open(test_data(sample->path), &error);
    CHECK_OK(trace, &error);
    tally sums = {.trace = trace};
    CHECK_OK(hp_trace_scan(trace, &(hp_visitor){.context = &sums, .span = add_span}, &error),
             &error);
    CHECK_INT(sums.seen.kernels, sample->expected.kernels);
    CHECK_INT(sums.seen.total_ns, sample->expected.total_ns);
    CHECK_INT(sums.seen.crc, sample->expected.crc);
    CHECK_INT(sums.seen.counters, sample->expected.counters);
    CHECK_NEAR(sums.seen.counter_sum, sample->expected.counter_sum,
               1e-13 * sample->expected.counter_sum);
    CHECK_INT(trace->lanes.count, sample->lanes);
    CHECK_INT(trace->warnings.count, sample->warning != NULL);
    if (sample->warning)
        CHECK_CONTAINS(hp_trace_text(trace, trace->warnings.items[0]), sample->warning);
    hp_trace_close(trace);
}

static void real_tables_agree_with_an_independent_reading(void) {
    for (size_t i = 0; i < HP_COUNT(samples); i++)
        check_sample(&samples[i]);
}

TEST_MAIN(TEST(real_tables_agree_with_an_independent_reading))
