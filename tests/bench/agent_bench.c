/* How fast the agent decodes and stores, and in how much memory, on a stream that the real firmware
 * library made: the device benchmark's workload, many times over. */
#include <hilprof/hilprof.h>
#include <math.h>
#include <stdio.h>
#include <sys/stat.h>

#include "host/base/random.h"
#include "tests/support/bench.h"
#include "tests/support/check.h"
#include "tests/support/json.h"
#include "tests/support/process.h"

enum {
    GAPS = 1 << 20,
    SLOTS = 4096,
};

static uint64_t ticks;

static uint64_t read_ticks(void *context) {
    (void)context;
    return ticks++;
}

static size_t write_file(void *file, const uint8_t *bytes, size_t size) {
    return fwrite(bytes, 1, size, file);
}

static void make_stream(const char *path, uint64_t events) {
    static uint32_t gaps[GAPS];
    static hp_slot slots[SLOTS];
    static hp_device device;
    static hp_clock clock;
    static hp_lane lane;
    hp_random random = {1};
    for (size_t i = 0; i < GAPS; i++)
        gaps[i] = (uint32_t)(200 * pow(1000, hp_random_unit(&random)));
    FILE *file = fopen(path, "wb");
    CHECK(file);
    hp_device_init(&device, &(hp_config){.name = "bench", .transport = {NULL, write_file, file}});
    CHECK(hp_clock_init(&clock, &device, &(hp_counter){.read = read_ticks, .tick_hz = 1000000000}));
    CHECK(hp_lane_init(
        &lane, &(hp_lane_config){"lane", &clock, slots, SLOTS, .when_full = HP_FULL_BLOCK}));
    for (uint64_t i = 0; i < events; i += 2) {
        uint64_t draw = hp_random_next(&random);
        hp_id id = (hp_id)(1 + (draw >> 40) % 60);
        ticks += gaps[draw % GAPS];
        hp_lane_kernel_start(&lane, id);
        ticks += gaps[(draw >> 20) % GAPS];
        hp_lane_kernel_end(&lane, id);
    }
    hp_end(&device);
    CHECK(fclose(file) == 0);
}

static void report(uint64_t events) {
    make_stream("stream.bin", events);
    test_result recorded = HILPROF(0, "record", "file:stream.bin", "-o", "run.hpc", "--json");
    CHECK_INT(test_json_int(test_json(recorded.out), "events"), events);
    test_result peer = RUN(0, "zstd", "-q", "-1", "-f", "--single-thread", "stream.bin");
    test_result read = HILPROF(0, "info", "run.hpc", "--json");
    CHECK_INT(test_json_int(test_json(read.out), "kernels"), events / 2);
    struct stat capture;
    CHECK(stat("run.hpc", &capture) == 0);

    double millions = (double)events * 1e-6;
    bench_heading(test_format("Agent, %.0f million events from a file, by CPU time", millions));
    bench_figure("record: decode and store", millions / recorded.cpu_s, "M events/s",
                 BENCH_AT_LEAST, 20, test_format("zstd -1 alone %.0f", millions / peer.cpu_s));
    bench_figure("record: peak memory", (double)recorded.peak_kib / 1024, "MiB", BENCH_AT_MOST, 64,
                 NULL);
    bench_figure("capture, per event", (double)capture.st_size / (double)events, "bytes",
                 BENCH_NO_TARGET, 0, NULL);
    bench_figure("info: read and pair", millions / read.cpu_s, "M events/s", BENCH_NO_TARGET, 0,
                 NULL);
    bench_figure("info: peak memory", (double)read.peak_kib / 1024, "MiB", BENCH_AT_MOST, 64, NULL);
}

int main(void) {
    bench_enter_scratch();
    report(20000000);
    report(200000000);
    return bench_status();
}
