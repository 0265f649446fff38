/* How fast tables are read: a million made-up rows with the widths of a real Ascend profile. */
#include <stdio.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "host/base/csv.h"
#include "host/base/random.h"
#include "host/formats/readers.h"
#include "tests/support/bench.h"
#include "tests/support/check.h"
#include "tests/support/process.h"

enum {
    ROWS = 1000000,
    COUNTERS = 26,
    REPEATS = 3,
};

static void write_row(FILE *file, hp_random *random, int row) {
    int type = (int)hp_random_below(random, 40);
    int width = 64 << hp_random_below(random, 6);
    fprintf(file,
            "13,0,4294967295,%d,2,aclnnInplaceOp%d_KernelAiCore_Kernel,Kernel%d,dynamic,"
            "AI_VECTOR_CORE,%lld.%03d\t,%.3f,%.3f,40,0,NO,\"\"\"4096,%d;%d\"\"\",DT_BF16;DT_BF16,"
            "ND;ND,\"\"\"4096,%d\"\"\",DT_BF16,ND,N/A",
            row % 65536, type, type, 1764246877000000LL + 600LL * row, row % 997,
            500 * hp_random_unit(random), 9 * hp_random_unit(random), width, width, width);
    /* A kernel uses one kind of core, and the other's counters are 0. */
    for (int i = 0; i < COUNTERS; i++) {
        if ((i < COUNTERS / 2) == (type % 3 == 0))
            fprintf(file, ",%.3f", (i % 2 ? 1 : 300) * hp_random_unit(random));
        else
            fputs(",0.0", file);
    }
    fputc('\n', file);
}

static void write_profile(FILE *file) {
    fputs("Step Id,Device_id,Model ID,Task ID,Stream ID,Name,Type,OP State,Accelerator Core,"
          "Start Time(us),Duration(us),Wait Time(us),Block Dim,Mix Block Dim,HF32 Eligible,"
          "Input Shapes,Input Data Types,Input Formats,Output Shapes,Output Data Types,"
          "Output Formats,Context ID",
          file);
    for (int i = 0; i < COUNTERS; i++)
        fprintf(file, ",counter_%d", i);
    fputc('\n', file);
    hp_random random = {1};
    for (int row = 0; row < ROWS; row++)
        write_row(file, &random, row);
    CHECK(fflush(file) == 0);
}

static bool is_header(const hp_csv_record *record) {
    return hp_csv_find(record, "Duration(us)") != HP_NONE;
}

static void split_cells(const char *path) {
    hp_error error;
    hp_input *input = hp_input_open(path, &error);
    hp_csv csv = {0};
    CHECK_OK(input && hp_csv_open(&csv, input, is_header, &error), &error);
    while (!csv.ended)
        CHECK_OK(hp_csv_next(&csv, &error), &error);
    CHECK_INT(csv.line, ROWS + 2);
    hp_csv_close(&csv);
    hp_input_close(input);
}

static void read_spans(const char *path) {
    hp_error error;
    hp_trace *trace = hp_trace_open(path, &error);
    CHECK_OK(trace && hp_trace_scan(trace, NULL, &error), &error);
    CHECK_INT(trace->counts.spans[HP_SPAN_KERNEL], ROWS);
    hp_trace_close(trace);
}

static double least_cpu_s(void (*work)(const char *path), const char *path) {
    double least_s = 0;
    for (int i = 0; i < REPEATS; i++) {
        clock_t start = clock();
        work(path);
        double took_s = (double)(clock() - start) / CLOCKS_PER_SEC;
        least_s = i == 0 || took_s < least_s ? took_s : least_s;
    }
    return least_s;
}

int main(void) {
    FILE *file = tmpfile();
    CHECK(file);
    write_profile(file);
    double size_mb = (double)ftello(file) / 1e6;
    const char *path = test_format("/proc/%d/fd/%d", (int)getpid(), fileno(file));

    const char *peer =
        "import csv, sys\nfor row in csv.reader(open(sys.argv[1], newline='')): pass";
    double peer_s = RUN(0, "python3", "-c", peer, path).cpu_s;

    bench_heading(test_format("Reading an Ascend table of a million rows (%.0f MB)", size_mb));
    bench_figure("Splitting into cells", size_mb / least_cpu_s(split_cells, path), "MB/s of CPU",
                 BENCH_AT_LEAST, 300, test_format("Python's csv %.0f", size_mb / peer_s));
    bench_figure("Into spans, with every attribute", size_mb / least_cpu_s(read_spans, path),
                 "MB/s of CPU", BENCH_NO_TARGET, 0, NULL);
    struct rusage usage;
    CHECK(getrusage(RUSAGE_SELF, &usage) == 0);
    bench_figure("Peak memory", (double)usage.ru_maxrss / 1024, "MiB", BENCH_AT_MOST, 64, NULL);
    CHECK(fclose(file) == 0);
    return bench_status();
}
