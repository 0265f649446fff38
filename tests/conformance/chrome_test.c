/* Real Kineto traces, and made-up ones in TensorCast's layout. The expected values come from
 * Python's json, ast, fractions and zlib modules. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <zlib.h>

#include "host/formats/readers.h"
#include "tests/support/check.h"
#include "tests/support/files.h"
#include "tests/support/process.h"

/* The totals of edge.tc.json are without its kernel of 317 years, which no trace can hold. */
static const struct sample {
    const char *path;
    const char *format;
    uint64_t kernels;
    uint64_t zones;
    int64_t total_ns;
    uint32_t crc; /* of a line "NAME|SHAPE|START" for each kernel, in launch order */
} samples[] = {
    {"gpu/kineto-hta-control-a100.json.gz", "kineto", 8568, 66369, 446813000, 0xE262A15F},
    {"gpu/kineto-qwen-h100.json.gz", "kineto", 1465, 10615, 45432698, 0xE8DFBB76},
    {"gpu/kineto-qwen-mi300.json.gz", "kineto", 1516, 10596, 43062042, 0x8E2378E9},
    {"ascend/derived/advisor_quoted_tab_46col.tc.json", "tensorcast", 28, 1, 8982670, 0x22F7BFEB},
    {"ascend/derived/arithmetic_33col.tc.json", "tensorcast", 580, 11, 442105180, 0x328E8CFB},
    {"ascend/derived/cnn_level0_8col.tc.json", "tensorcast", 187, 4, 73580560, 0xB8DC4310},
    {"ascend/derived/cnn_level1_rank0_46col.tc.json", "tensorcast", 187, 4, 115313560, 0x3D6251D7},
    {"ascend/derived/edge.tc.json", "tensorcast", 39, 3, 20999814, 0x4B040C27},
    {"ascend/derived/l0_bandwidth_spreadsheet_times.tc.json", "tensorcast", 20, 1, 32550900,
     0xB776F19A},
    {"ascend/derived/llm_train_rank0_47col.tc.json.xz", "tensorcast", 2411, 52, 621978990,
     0x8A2B1768},
    {"ascend/derived/op_summary_names_32col.tc.json", "tensorcast", 20, 1, 27436900, 0x71A2B81F},
};

typedef struct {
    const hp_trace *trace;
    int64_t total_ns;
    uint32_t crc;
} tally;

static bool add_kernel(void *context, const hp_span *span, hp_error *error) {
    (void)error;
    tally *sums = context;
    if (span->kind != HP_SPAN_KERNEL)
        return true;
    const char *line = test_format("%s|%s|%" PRId64 "\n", hp_trace_text(sums->trace, span->name),
                                   hp_trace_text(sums->trace, span->shape), span->start);
    sums->total_ns += span->duration;
    sums->crc = (uint32_t)crc32_z(sums->crc, (const Bytef *)line, strlen(line));
    return true;
}

static void every_trace_agrees_with_an_independent_reading(void) {
    for (const struct sample *sample = samples; sample < samples + HP_COUNT(samples); sample++) {
        printf("\n    %s ", sample->path);
        hp_error error;
        hp_trace *trace = hp_trace_open(test_data(sample->path), &error);
        CHECK_OK(trace, &error);
        tally sums = {.trace = trace};
        CHECK_OK(hp_trace_scan(trace, &(hp_visitor){.context = &sums, .span = add_kernel}, &error),
                 &error);
        CHECK_TEXT(trace->format, sample->format);
        CHECK_INT(trace->counts.spans[HP_SPAN_KERNEL], sample->kernels);
        CHECK_INT(trace->counts.spans[HP_SPAN_ZONE], sample->zones);
        CHECK_INT(sums.total_ns, sample->total_ns);
        CHECK_INT(sums.crc, sample->crc);
        CHECK(strcmp(sample->format, "kineto") != 0 || trace->warnings.count == 0);
        hp_trace_close(trace);
    }
}

static void an_export_has_the_statistics_of_its_source(void) {
    static const char *const paths[] = {
        "gpu/kineto-qwen-h100.json.gz", "ascend/derived/arithmetic_33col.tc.json",
        "ascend/real/llm_train_rank0_47col.csv.xz", "selection/tt-clip.csv"};
    for (size_t i = 0; i < HP_COUNT(paths); i++) {
        const char *source = test_data(paths[i]);
        HILPROF(0, "export", source, "--to", "chrome", "-o", "t.json");
        CHECK_TEXT(HILPROF(0, "stats", "t.json", "--by", "shape", "--kind", "all", "--csv").out,
                   HILPROF(0, "stats", source, "--by", "shape", "--kind", "all", "--csv").out);
    }
}

TEST_MAIN(TEST(every_trace_agrees_with_an_independent_reading),
          TEST(an_export_has_the_statistics_of_its_source))
