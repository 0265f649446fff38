#ifndef _POSIX_C_SOURCE
#define _POSIX_C_SOURCE 200809L /* NOLINT: the name is POSIX's */
#endif

#include "hilprof/posix.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

#include "posix.h"

void (*hp_port_adopt)(void);

/* NTP changes the rate of the plain clock far faster than a crystal wanders. */
#ifdef CLOCK_MONOTONIC_RAW
#define STEADY_CLOCK CLOCK_MONOTONIC_RAW
#else
#define STEADY_CLOCK CLOCK_MONOTONIC
#endif

static uint64_t read_monotonic(void *context) {
    (void)context;
    struct timespec now;
    clock_gettime(STEADY_CLOCK, &now);
    return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
}

hp_counter hp_posix_counter(void) {
    return (hp_counter){.read = read_monotonic, .tick_hz = 1000000000};
}

enum {
    CRC_STRIDE = 16
};

/* [n][byte] is what `byte` adds to the CRC when n more bytes follow it. */
static uint32_t crc_tables[CRC_STRIDE][256];

static void fill_crc_tables(void) {
    for (uint32_t byte = 0; byte < 256; byte++) {
        uint32_t crc = byte;
        for (unsigned following = 0; following < CRC_STRIDE; following++) {
            for (unsigned bit = 0; bit < 8; bit++)
                crc = crc >> 1 ^ (crc & 1 ? 0xEDB88320U : 0);
            crc_tables[following][byte] = crc;
        }
    }
}

/* A byte at a time, each look-up waits for the last, and that would be half of the pump's work. */
uint32_t hp_port_crc(const uint8_t *bytes, size_t size) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_crc_tables);
    uint32_t crc = UINT32_MAX;
    for (; size >= CRC_STRIDE; size -= CRC_STRIDE, bytes += CRC_STRIDE) {
        uint32_t next = 0;
#pragma GCC unroll 16
        for (unsigned i = CRC_STRIDE; i-- > 0;)
            next ^= crc_tables[CRC_STRIDE - 1 - i][bytes[i] ^ (i < 4 ? crc >> 8 * i & 0xFF : 0)];
        crc = next;
    }
    while (size-- > 0)
        crc = crc_tables[0][(crc ^ *bytes++) & 0xFF] ^ crc >> 8;
    return ~crc;
}

static size_t read_stream(void *context, uint8_t *bytes, size_t capacity) {
    const hp_posix_stream *stream = context;
    int callers_errno = errno;
    ssize_t got = read(stream->read_fd, bytes, capacity);
    errno = callers_errno;
    return got > 0 ? (size_t)got : 0;
}

/* A host that has gone must not kill the application, so a SIGPIPE is held back and taken. */
static size_t write_stream(void *context, const uint8_t *bytes, size_t size) {
    const hp_posix_stream *stream = context;
    int callers_errno = errno;
    sigset_t broken_pipe;
    sigset_t before;
    sigemptyset(&broken_pipe);
    sigaddset(&broken_pipe, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &broken_pipe, &before);
    ssize_t written = write(stream->write_fd, bytes, size);
    int cause = written < 0 ? errno : 0;
    if (cause == EPIPE)
        (void)sigtimedwait(&broken_pipe, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    errno = callers_errno;
    if (written >= 0)
        return (size_t)written;
    return cause == EAGAIN || cause == EINTR ? 0 : size;
}

static void stop_blocking(int fd) {
    int flags = fcntl(fd, F_GETFL);
    if (flags >= 0)
        (void)fcntl(fd, F_SETFL, flags | O_NONBLOCK);
}

hp_transport hp_posix_transport(hp_posix_stream *stream) {
    stop_blocking(stream->read_fd);
    stop_blocking(stream->write_fd);
    return (hp_transport){stream->read_fd < 0 ? NULL : read_stream, write_stream, stream};
}
