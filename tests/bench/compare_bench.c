/* `compare` on a million made-up TensorCast events and a million rows of kernel_details.csv, both
 * as wide as real ones, beside the same comparison in Python. */
#include <stdio.h>
#include <sys/stat.h>

#include "host/base/random.h"
#include "tests/support/bench.h"
#include "tests/support/check.h"
#include "tests/support/files.h"
#include "tests/support/process.h"

enum {
    RUNS = 1000000,
    TYPES = 40,
    COUNTERS = 25,
    REPEATS = 3,
};

typedef struct {
    char type[32];
    bool communicates;
    int width;
} kernel;

static kernel pick_kernel(hp_random *random) {
    int type = (int)hp_random_below(random, TYPES);
    kernel picked = {.communicates = type == 0, .width = 64 << hp_random_below(random, 6)};
    snprintf(picked.type, sizeof picked.type, type ? "Kernel%d" : "hcom_allReduce_%d", type);
    return picked;
}

static void write_table(FILE *file, hp_random *random) {
    fputs("Step Id,Device_id,Model ID,Task ID,Stream ID,Name,Type,OP State,Accelerator Core,"
          "Start Time(us),Duration(us),Wait Time(us),Block Dim,Mix Block Dim,HF32 Eligible,"
          "Input Shapes,Output Shapes,Input Data Types,Input Formats,Output Data Types,"
          "Output Formats,Context ID",
          file);
    for (int i = 0; i < COUNTERS; i++)
        fprintf(file, ",counter_%d", i);
    for (int row = 0; row < RUNS; row++) {
        kernel next = pick_kernel(random);
        fprintf(file,
                "\n13,0,4294967295,%d,2,aclnnInplace%s_%sAiCore_%s,%s,dynamic,AI_VECTOR_CORE,",
                row % 65536, next.type, next.type, next.type, next.type);
        fprintf(file, "%lld.%03d\t,%.3f,%.3f,40,0,NO,", 1764246877000000LL + 600LL * row, row % 997,
                500 * hp_random_unit(random), 9 * hp_random_unit(random));
        if (next.communicates)
            fputs("N/A,N/A", file);
        else
            fprintf(file, "\"\"\"4096,%d;%d\"\"\",\"\"\"4096,%d\"\"\"", next.width, next.width,
                    next.width);
        fputs(",DT_BF16;DT_BF16,ND;ND,DT_BF16,ND,N/A", file);
        for (int i = 0; i < COUNTERS; i++)
            fprintf(file, ",%.*f", i % 2 ? 3 : 1, i % 2 ? 300 * hp_random_unit(random) : 0);
    }
    fputc('\n', file);
}

/* One event in twenty is a composite with times of its own, and one more is without them. */
static void write_trace(FILE *file, hp_random *random) {
    fputs("{\"traceEvents\": [", file);
    for (int event = 0; event < RUNS; event++) {
        kernel next = pick_kernel(random);
        fprintf(file,
                "%s{\"name\": \"tensor_cast.%s.default\", \"cat\": \"empirical\", \"ph\": \"X\", "
                "\"ts\": %d, \"pid\": 0, \"tid\": 0, \"args\": {\"simulation_shapes\": "
                "\"[[4096, %d], [%d]]\", \"source\": \"MEASURED\", \"kernel_type\": \"%s%s\"",
                event ? ", " : "", next.type, 600 * event, next.width, next.width, next.type,
                event % 20 < 2 ? ",Kernel1" : "");
        if (event % 20 == 0)
            fprintf(file, ", \"sub_kernel_durations\": \"[('%s', %.2f), ('Kernel1', 3.5)]\"",
                    next.type, 500 * hp_random_unit(random));
        fprintf(file, "}, \"dur\": %d}", (int)hp_random_below(random, 500));
    }
    fputs("]}", file);
}

/* Returns the size in megabytes. */
static double make_file(const char *path, void (*write)(FILE *file, hp_random *random)) {
    FILE *file = fopen(path, "w");
    CHECK(file);
    write(file, &(hp_random){1});
    struct stat status;
    CHECK(fclose(file) == 0 && stat(path, &status) == 0);
    return (double)status.st_size / 1e6;
}

static void measure(const char *name, const char *const *argv, test_result peer) {
    test_result best = {0};
    for (int i = 0; i < REPEATS; i++) {
        test_result result = test_expect(0, argv, __FILE__, __LINE__);
        best = i == 0 || result.cpu_s < best.cpu_s ? result : best;
    }
    bench_figure(name, best.cpu_s, "s of CPU", BENCH_AT_MOST, 2.5,
                 test_format("Python %.1f", peer.cpu_s));
    bench_figure("  its peak memory", (double)best.peak_kib / 1024, "MiB", BENCH_AT_MOST, 64,
                 test_format("Python %ld", peer.peak_kib / 1024));
}

int main(void) {
    bench_enter_scratch();
    double table_mb = make_file("table.csv", write_table);
    double trace_mb = make_file("trace.json", write_trace);
    test_result peer = RUN(0, "python3", (TEST_SOURCE_DIR "/tests/bench/compare_peer.py"),
                           "trace.json", "table.csv", "peer.csv");
    bench_heading(test_format("Comparing a million events (%.0f MB) with a million rows (%.0f MB)",
                              trace_mb, table_mb));
    measure("compare --tc-trace",
            ARGV((HILPROF_PROGRAM), "compare", "--tc-trace", "trace.json", "--prof-trace",
                 "table.csv", "--output", "ours.csv"),
            peer);
    CHECK_TEXT(test_read("ours.csv", NULL), test_read("peer.csv", NULL));
    measure("compare PREDICTED MEASURED",
            ARGV((HILPROF_PROGRAM), "compare", "trace.json", "table.csv"), peer);
    return bench_status();
}
