/* tt-metal's statistics of a made-up device log with a million rows, in the newest layout. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "host/base/random.h"
#include "host/formats/readers.h"
#include "host/formats/tt_metal/reports.h"
#include "tests/support/bench.h"
#include "tests/support/check.h"
#include "tests/support/files.h"
#include "tests/support/process.h"

enum {
    CORES = 24,
    OPERATIONS = 2088, /* of 20 rows on each core: 1,002,240 rows */
    OPERATIONS_PER_READ_OUT = 1000,
    REPEATS = 5,
};

static const struct processor {
    const char *name;
    const char *family;
    const char *file;
    int id;
} processors[] = {
    {"BRISC", "BRISC", "brisc", 52326},   {"NCRISC", "NCRISC", "ncrisc", 3161},
    {"TRISC_0", "TRISC", "trisc", 18401}, {"TRISC_1", "TRISC", "trisc", 18401},
    {"TRISC_2", "TRISC", "trisc", 18401},
};

/* As on a chip, both firmware markers come before the kernel's. */
static void write_launch(FILE *file, hp_random *random, int core, const struct processor *processor,
                         int operation) {
    uint64_t start = 1000000000 + UINT64_C(700000) * (uint64_t)operation;
    start += hp_random_below(random, 2000);
    uint64_t end = start + 100000 + hp_random_below(random, 5000);
    const uint64_t times[] = {start, end, start + 40, end - 40};
    for (int i = 0; i < 4; i++)
        fprintf(file, "0,%d,%d,%s,%d,%" PRIu64 ",0,%d,,,%s-%s,%s,1,%s%s.cc,\n", 1 + core % 12,
                1 + core / 12, processor->name, processor->id + i / 2, times[i],
                (operation + 1) << 10, processor->family, i < 2 ? "FW" : "KERNEL",
                i % 2 ? "ZONE_END" : "ZONE_START", processor->file, i < 2 ? "" : "k");
}

static double write_log(const char *path) {
    FILE *file = fopen(path, "w");
    CHECK(file);
    fputs("ARCH: grayskull, CHIP_FREQ[MHz]: 1202, Max Compute Cores: 108\n"
          "PCIe slot, core_x, core_y, RISC processor type, timer_id, time[cycles since reset], "
          "data, run host ID, trace id, trace id counter, zone name, type, source line, "
          "source file, meta data\n",
          file);
    hp_random random = {1};
    for (int first = 0; first < OPERATIONS; first += OPERATIONS_PER_READ_OUT)
        for (int core = 0; core < CORES; core++)
            for (size_t p = 0; p < HP_COUNT(processors); p++)
                for (int i = first; i < OPERATIONS && i < first + OPERATIONS_PER_READ_OUT; i++)
                    write_launch(file, &random, core, &processors[p], i);
    double size_mb = (double)ftello(file) / 1e6;
    CHECK(fclose(file) == 0);
    return size_mb;
}

/* What upstream's figure covers: the log is read, analysed and printed. */
static int print_statistics(const char *path) {
    hp_error error;
    hp_trace *trace = hp_trace_open(path, &error);
    hp_output *output = trace ? hp_output_open("-", &error) : NULL;
    CHECK_OK(output && hp_tt_log_load(hp_tt_log_of(trace), trace, NULL, &error) &&
                 hp_tt_write_operation_stats(hp_tt_log_of(trace), output, &error) &&
                 hp_output_close(output, true, &error),
             &error);
    hp_trace_close(trace);
    return 0;
}

static test_result least_cpu(const char *const *argv) {
    test_result least = test_expect(0, argv, __FILE__, __LINE__);
    for (int i = 1; i < REPEATS; i++) {
        test_result next = test_expect(0, argv, __FILE__, __LINE__);
        least = next.cpu_s < least.cpu_s ? next : least;
    }
    return least;
}

static void show(const char *work, test_result result, bench_goal time_goal, const char *peer) {
    bench_figure(work, result.cpu_s, "s of CPU", time_goal, 1, peer);
    bench_figure("  peak memory", (double)result.peak_kib / 1024, "MiB", BENCH_AT_MOST, 128, NULL);
}

int main(int argc, char **argv) {
    if (argc == 2)
        return print_statistics(argv[1]);
    bench_enter_scratch();
    double size_mb = write_log("log.csv");
    const char *split =
        "import csv, sys\nfor row in csv.reader(open(sys.argv[1], newline='')): pass";
    double peer_s = RUN(0, "python3", "-c", split, "log.csv").cpu_s;

    test_result statistics = least_cpu(ARGV("/proc/self/exe", "log.csv"));
    test_result kernels = least_cpu(ARGV((HILPROF_PROGRAM), "stats", "log.csv", "--csv"));
    test_result folder =
        least_cpu(ARGV((HILPROF_PROGRAM), "export", "log.csv", "--to", "tt-metal", "-o", "out"));
    CHECK_CONTAINS(statistics.out, "per_core ===================\n"
                                   "       Count          =     50,112\n");
    CHECK_TEXT(test_read("out/device_stats.txt", NULL), statistics.out);
    CHECK_CONTAINS(kernels.out, "\nBRISC-KERNEL,50112,");

    bench_heading(test_format("A tt-metal device log of a million rows (%.0f MB)", size_mb));
    show("device_stats.txt alone", statistics, BENCH_AT_MOST,
         test_format("Python's csv, only splitting, %.2f", peer_s));
    show("hilprof stats", kernels, BENCH_AT_MOST, NULL);
    show("hilprof export, with every file and the tar", folder, BENCH_NO_TARGET, NULL);
    return bench_status();
}
