/* The device's costs, counted instruction by instruction from QEMU's log, and its flash. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "host/wire/stream.h"
#include "tests/support/bench.h"
#include "tests/support/check.h"
#include "tests/support/files.h"
#include "tests/support/process.h"

enum {
    EVENTS = 1000
};

typedef struct {
    const char *name;
    const char *board;
    const char *qemu;
    const char *tools; /* the prefix of objcopy and size */
    uint32_t image_address;
    bool (*masks)(const uint8_t *instruction);
    bool (*unmasks)(const uint8_t *instruction);
} cpu;

typedef struct {
    unsigned instructions;
    unsigned worst_call;
    unsigned worst_masked;
} stage_cost;

enum {
    FIRST,
    MARKERS,
    DRAIN,
    OFF,
    STAGES
};

typedef struct {
    stage_cost stages[STAGES];
    const uint8_t *output;
    size_t output_size;
} costs;

static bool is_cpsid(const uint8_t *instruction) {
    return instruction[0] == 0x72 && instruction[1] == 0xB6;
}

static bool is_msr_primask(const uint8_t *instruction) {
    return (instruction[0] & 0xF0) == 0x80 && memcmp(instruction + 1, "\xF3\x10\x88", 3) == 0;
}

/* csrrci rd, mstatus, 8 */
static bool is_clear_mie(const uint8_t *instruction) {
    return (instruction[0] & 0x7F) == 0x73 && instruction[1] >> 4 == 7 &&
           memcmp(instruction + 2, "\x04\x30", 2) == 0;
}

/* csrs mstatus, rs */
static bool is_set_mstatus(const uint8_t *instruction) {
    return instruction[0] == 0x73 && (instruction[1] & 0x7F) == 0x20 && instruction[2] < 0x10 &&
           instruction[3] == 0x30;
}

#define ARM "arm-none-eabi-", 0, is_cpsid, is_msr_primask
#define RISCV "riscv64-unknown-elf-", 0x80000000, is_clear_mie, is_set_mstatus

static const cpu cortex_m3 = {"Cortex-M3", "mps2-an385",
                              "qemu-system-arm -M mps2-an385 -semihosting", ARM};
static const cpu cortex_m0 = {
    "Cortex-M0", "microbit",
    "qemu-system-arm -M microbit -global nrf51-soc.sram-size=65536 -semihosting", ARM};
static const cpu rv32 = {"RV32IMAC", "riscv32-virt", "qemu-system-riscv32 -M virt -bios none",
                         RISCV};
static const cpu rv64 = {"RV64IMAC", "riscv-virt", "qemu-system-riscv64 -M virt -bios none", RISCV};

static const char *elf_of(const cpu *target, const char *name) {
    return test_format(TEST_BUILD_DIR "/boards/%s/bench/%s.elf", target->board, name);
}

typedef struct {
    int stage; /* -1 outside them */
    bool in_output;
    bool masked;
    unsigned call;
    unsigned masked_run;
} log_state;

/* True if the line is the driver's, whose instructions are not counted. */
static bool follow_driver(log_state *state, const char *symbol) {
    static const char *const stages[STAGES] = {"drive_first", "drive_markers", "drive_drain",
                                               "drive_off"};
    if (strncmp(symbol, "drive_output", strlen("drive_output")) == 0)
        return state->in_output = true;
    if (state->in_output && strstr(symbol, "uart"))
        return true;
    state->in_output = false;
    if (strcmp(symbol, "main") == 0)
        state->stage = -1;
    for (int i = 0; i < STAGES; i++) {
        if (strncmp(symbol, stages[i], strlen(stages[i])) == 0) {
            *state = (log_state){.stage = i};
            return true;
        }
    }
    return state->stage < 0;
}

static void count_instruction(const cpu *target, const uint8_t *instruction, log_state *state,
                              stage_cost *cost) {
    cost->instructions++;
    if (++state->call > cost->worst_call)
        cost->worst_call = state->call;
    /* From the instruction after the mask to the one that lifts it. */
    state->masked_run = state->masked ? state->masked_run + 1 : 0;
    if (state->masked_run > cost->worst_masked)
        cost->worst_masked = state->masked_run;
    state->masked = target->masks(instruction) || (state->masked && !target->unmasks(instruction));
}

static costs measure(const cpu *target, const char *name) {
    const char *elf = elf_of(target, name);
    RUN(0, test_format("%sobjcopy", target->tools), "-O", "binary", elf, "image.bin");
    size_t image_size = 0;
    const uint8_t *image = (const uint8_t *)test_read("image.bin", &image_size);
    RUN(0, "sh", "-c",
        test_format("%s -nic none -display none -monitor none -serial file:output.bin -kernel "
                    "\"$0\" -singlestep -d exec,nochain -D steps.log",
                    target->qemu),
        elf);

    costs result = {0};
    log_state state = {.stage = -1};
    FILE *log = fopen("steps.log", "r");
    CHECK(log);
    /* Trace 0: 0x7f3c14000100 [00800400/000001c4/00000110/ff000201] main */
    for (char line[256]; fgets(line, sizeof line, log);) {
        line[strcspn(line, "\n")] = '\0';
        const char *address = strchr(line, '/');
        const char *symbol = strstr(line, "] ");
        if (!address || !symbol || follow_driver(&state, symbol + 2))
            continue;
        size_t offset = strtoul(address + 1, NULL, 16) - target->image_address;
        CHECK(offset < image_size);
        count_instruction(target, image + offset, &state, &result.stages[state.stage]);
    }
    (void)fclose(log);
    for (int i = 0; i < STAGES; i++)
        CHECK(result.stages[i].instructions > 0);
    result.output = (const uint8_t *)test_read("output.bin", &result.output_size);
    return result;
}

/* Decodes the stream, and counts the frames that carry the measured events. */
static size_t count_wire_bytes(const costs *measured, size_t *largest_frame) {
    static hp_deframer deframer;
    hp_strings strings = {0};
    hp_stream stream = {.strings = &strings};
    hp_error error;
    size_t capacity = 0;
    memcpy(hp_deframer_space(&deframer, &capacity), measured->output, measured->output_size);
    hp_deframer_add(&deframer, measured->output_size);
    size_t bytes = 0;
    for (hp_frame frame; hp_deframer_next(&deframer, true, &frame);) {
        hp_batch batch;
        size_t size = frame.size + HP_FRAME_OVERHEAD;
        bytes += stream.events >= 2 ? size : 0;
        *largest_frame = size > *largest_frame ? size : *largest_frame;
        CHECK_OK(hp_stream_take(&stream, &frame, &batch, &error), &error);
    }
    CHECK_INT(stream.events, 2 + EVENTS);
    CHECK_INT(stream.lost_events + deframer.skipped_bytes, 0);
    hp_stream_free(&stream);
    hp_strings_free(&strings);
    return bytes;
}

static double flash_of(const cpu *target, const char *name) {
    const char *table = RUN(0, test_format("%ssize", target->tools), elf_of(target, name)).out;
    char *after_text = NULL;
    double text = strtod(strchr(table, '\n'), &after_text);
    return text + strtod(after_text, NULL);
}

static double per_event(const costs *of, int stage) {
    return (double)of->stages[stage].instructions / EVENTS;
}

static void build(const cpu *target) {
    RUN(0, "cmake", "--build", test_format(TEST_BUILD_DIR "/boards/%s", target->board), "--target",
        "bench_firmware");
}

static void report_marker(const costs *ours, const costs *peer, double most, double most_masked) {
    bench_figure("kernel start or end, mean", per_event(ours, MARKERS), "instr", BENCH_AT_MOST,
                 most, test_format("barectf %.1f", per_event(peer, MARKERS)));
    bench_figure("  worst", ours->stages[MARKERS].worst_call, "instr", BENCH_AT_MOST, most,
                 test_format("barectf %u", peer->stages[MARKERS].worst_call));
    CHECK(ours->stages[MARKERS].worst_masked > 0);
    bench_figure("  longest with interrupts masked", ours->stages[MARKERS].worst_masked, "instr",
                 most_masked > 0 ? BENCH_AT_MOST : BENCH_NO_TARGET, most_masked,
                 test_format("barectf %u", peer->stages[MARKERS].worst_masked));
    bench_figure("slow path (a ring's wrap, a new epoch)", ours->stages[FIRST].worst_call, "instr",
                 BENCH_NO_TARGET, 0, NULL);
}

/* `firmware` is the benchmark's program, and `built_for` says how its library was built. */
static void report_port(const cpu *target, const char *firmware, const char *built_for) {
    build(target);
    costs ours = measure(target, firmware);
    costs peer = measure(target, "cost_barectf");
    (void)count_wire_bytes(&ours, &(size_t){0});
    bench_heading(test_format("Device, %s%s, by the same method", target->name, built_for));
    report_marker(&ours, &peer, 24, 0);
    bench_figure("pump per event, framed, with CRC", per_event(&ours, DRAIN), "instr",
                 BENCH_NO_TARGET, 0, NULL);
}

static void report_cortex_m3(void) {
    const cpu *target = &cortex_m3;
    build(target);
    costs ours = measure(target, "cost_hilprof");
    costs none = measure(target, "cost_compiled_out");
    costs peer = measure(target, "cost_barectf");
    size_t largest_frame = 0;
    double bytes = (double)count_wire_bytes(&ours, &largest_frame) / EVENTS;
    const char *count = "instr";

    bench_heading("Device, Cortex-M3 at -O2 in QEMU: 500 kernel runs, one load for the clock");
    report_marker(&ours, &peer, 20, 12);
    bench_figure("  masked", ours.stages[FIRST].worst_masked, count, BENCH_NO_TARGET, 0, NULL);
    bench_figure("above the run-time level, worst", ours.stages[OFF].worst_call, count,
                 BENCH_AT_MOST, 8, test_format("barectf %u", peer.stages[OFF].worst_call));
    bench_figure("compiled out (less the wrapper's return)", none.stages[MARKERS].worst_call - 1,
                 count, BENCH_AT_MOST, 0, NULL);
    bench_figure("pump per event, framed, with CRC", per_event(&ours, DRAIN), count, BENCH_AT_MOST,
                 95, NULL);
    bench_figure("marker and pump", per_event(&ours, MARKERS) + per_event(&ours, DRAIN), count,
                 BENCH_AT_MOST, 100,
                 test_format("barectf %.1f, unchecked",
                             per_event(&peer, MARKERS) + per_event(&peer, DRAIN)));
    bench_figure("largest frame", (double)largest_frame, "bytes", BENCH_AT_MOST, 300, NULL);
    bench_figure("on the wire, per event", bytes, "bytes", BENCH_AT_MOST, 3.7,
                 test_format("barectf %.1f", (double)peer.output_size / (EVENTS + 2)));

    double empty = flash_of(target, "flash_0");
    bench_figure("flash at -Os, markers alone", flash_of(target, "flash_1") - empty, "bytes",
                 BENCH_AT_MOST, 1024, NULL);
    bench_figure("flash at -Os, all, with nanopb", flash_of(target, "flash_2") - empty, "bytes",
                 BENCH_AT_MOST, 12288, NULL);
}

int main(void) {
    bench_enter_scratch();
    report_cortex_m3();
    report_port(&cortex_m0, "cost_hilprof", "");
    report_port(&rv32, "cost_one_core", " built for one hart");
    report_port(&rv32, "cost_hilprof", " built for four harts");
    report_port(&rv64, "cost_one_core", " built for one hart");
    report_port(&rv64, "cost_hilprof", " built for four harts");
    return bench_status();
}
