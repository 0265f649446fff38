/* How fast bytes come over USB in the guest: to a bare libusb loop, to the usb: link, and into a
 * capture. The device sends a stream that the firmware library made beforehand, so that only the
 * bus and the receiver hold it back. Times are the guest's, whose one core runs the device, the bus
 * and the receiver at an instruction a nanosecond. */
#include <fcntl.h>
#include <hilprof/hilprof.h>
#include <hilprof/posix.h>
#include <libusb.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "agent/links/link.h"
#include "host/base/random.h"
#include "host/clock/ticks.h"
#include "tests/support/bench.h"
#include "tests/support/check.h"
#include "tests/support/files.h"
#include "tests/support/json.h"
#include "tests/support/usb_guest.h"

enum {
    EVENTS = 5000000,
    SLOTS = 4096,
    WRITE_BYTES = 65536,
    BARE_TRANSFERS = 32,
    BARE_BYTES = 16384,
};

typedef struct {
    const char *bytes;
    size_t size;
    int endpoint;
} source;

/* Kernels that take from 0 to 65 us, as do the gaps between them. */
static uint64_t pass_time(void *context) {
    static uint64_t ticks;
    return ticks += hp_random_next(context) >> 48;
}

static void make_stream(const char *path) {
    static hp_device device;
    static hp_clock clock;
    static hp_lane lane;
    static hp_slot slots[SLOTS];
    static hp_random random = {1};
    static hp_posix_stream file = {.read_fd = -1};
    file.write_fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    hp_device_init(&device, &(hp_config){.name = "bench", .transport = hp_posix_transport(&file)});
    const hp_counter counter = {.read = pass_time, .context = &random, .tick_hz = HP_NS_PER_S};
    CHECK(file.write_fd >= 0 && hp_clock_init(&clock, &device, &counter));
    CHECK(hp_lane_init(
        &lane, &(hp_lane_config){"main", &clock, slots, SLOTS, .when_full = HP_FULL_BLOCK}));
    for (uint32_t run = 0; run < EVENTS / 2; run++) {
        hp_lane_kernel_start(&lane, (hp_id)(run % 60));
        hp_lane_kernel_end(&lane, (hp_id)(run % 60));
    }
    hp_end(&device);
    close(file.write_fd);
}

static void LIBUSB_CALL count_and_resubmit(struct libusb_transfer *transfer) {
    *(size_t *)transfer->user_data += (size_t)transfer->actual_length;
    if (transfer->status != LIBUSB_TRANSFER_COMPLETED || libusb_submit_transfer(transfer) != 0)
        _exit(1);
}

static bool receive_bare(size_t size) {
    static uint8_t buffers[BARE_TRANSFERS][BARE_BYTES];
    static size_t received;
    libusb_device_handle *handle =
        libusb_init(NULL) == 0 ? libusb_open_device_with_vid_pid(NULL, 0x1209, 0x0001) : NULL;
    bool ok = handle && libusb_claim_interface(handle, 0) == 0;
    for (size_t i = 0; ok && i < BARE_TRANSFERS; i++) {
        struct libusb_transfer *transfer = libusb_alloc_transfer(0);
        libusb_fill_bulk_transfer(transfer, handle, LIBUSB_ENDPOINT_IN | 1, buffers[i], BARE_BYTES,
                                  count_and_resubmit, &received, 0);
        ok = libusb_submit_transfer(transfer) == 0;
    }
    while (ok && received < size)
        ok = libusb_handle_events(NULL) == 0;
    return ok;
}

static bool receive_by_link(size_t size) {
    static uint8_t bytes[65536];
    hp_error error;
    hp_link *link = hp_link_open("usb", &(hp_link_options){0}, &error);
    for (size_t received = 0; link && received < size;) {
        size_t got = 0;
        if (link->read(link, bytes, sizeof bytes, &got, HP_NS_PER_S, &error) == HP_LINK_FAILED)
            return false;
        received += got;
    }
    return link != NULL;
}

/* Returns when the first write ended, which is once the receiver had started. */
static double send_all(const source *stream) {
    double began_s = 0;
    for (size_t sent = 0; sent < stream->size; sent += WRITE_BYTES) {
        size_t size = stream->size - sent < WRITE_BYTES ? stream->size - sent : WRITE_BYTES;
        CHECK_INT(write(stream->endpoint, stream->bytes + sent, size), size);
        began_s = sent == 0 ? bench_now_s() : began_s;
    }
    if (stream->size % 512 == 0)
        CHECK_INT(write(stream->endpoint, "", 0), 0);
    return began_s;
}

static double mb_per_s_since(const source *stream, double began_s) {
    return (double)(stream->size - WRITE_BYTES) * 1e-6 / (bench_now_s() - began_s);
}

static double rate_of(bool (*receive)(size_t size), const source *stream) {
    pid_t receiver = fork();
    CHECK(receiver >= 0);
    if (receiver == 0)
        _exit(receive(stream->size) ? 0 : 1);
    double began_s = send_all(stream);
    int status = 0;
    CHECK(waitpid(receiver, &status, 0) == receiver && status == 0);
    return mb_per_s_since(stream, began_s);
}

static double rate_of_recording(const source *stream) {
    test_process recorder = test_start(ARGV((HILPROF_PROGRAM), "record", "usb", "--json"));
    double began_s = send_all(stream);
    test_result result = test_wait(recorder);
    double rate = mb_per_s_since(stream, began_s);
    CHECK_INT(result.status, 0);
    CHECK_INT(test_json_int(test_json(result.out), "events"), EVENTS);
    return rate;
}

static double rate_of_recording_a_file(const source *stream) {
    double began_s = bench_now_s();
    HILPROF(0, "record", "file:stream.bin");
    return (double)stream->size * 1e-6 / (bench_now_s() - began_s);
}

int main(int argc, char **argv) {
    (void)argc;
    test_enter_usb_guest(argv);
    bench_enter_scratch();
    make_stream("stream.bin");
    source stream = {0};
    stream.bytes = test_read("stream.bin", &stream.size);
    const test_gadget *gadget = test_gadget_run(0, "SN1", ARGV(COUNTING_DEVICE));
    stream.endpoint = open(test_format("%s/ep1", gadget->functionfs), O_WRONLY | O_CLOEXEC);
    CHECK(stream.endpoint >= 0);

    double bare = rate_of(receive_bare, &stream);
    double link = rate_of(receive_by_link, &stream);
    double recording = rate_of_recording(&stream);
    double from_file = rate_of_recording_a_file(&stream);
    close(stream.endpoint);

    bench_heading(
        test_format("%.0f MB over high-speed USB in the guest", (double)stream.size * 1e-6));
    bench_figure("usb: link, of a bare libusb loop's rate", 100 * link / bare, "%", BENCH_AT_LEAST,
                 80, test_format("%.1f against %.1f MB/s", link, bare));
    bench_figure("record, which also decodes and compresses", 100 * recording / bare, "%",
                 BENCH_NO_TARGET, 0, test_format("%.1f against %.1f MB/s", recording, bare));
    bench_figure("record, of its rate on the same bytes in a file", 100 * recording / from_file,
                 "%", BENCH_NO_TARGET, 0,
                 test_format("%.1f against %.1f MB/s", recording, from_file));
    return bench_status();
}
