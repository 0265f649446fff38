/* A clock and a transport for a process. Each thread needs a lane of its own, and so does a signal
 * handler, since signals are not masked. A program that only wants zones uses host.h instead. */
#ifndef HILPROF_POSIX_H
#define HILPROF_POSIX_H

#include "hilprof/device.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The monotonic clock, in nanoseconds. It needs no hp_tick(). */
hp_counter hp_posix_counter(void);

typedef struct {
    int read_fd; /* -1 for a one-way stream */
    int write_fd;
} hp_posix_stream;

/* A transport on a pair of pipes, a socket, a terminal or a file. It makes the descriptors
 * non-blocking and keeps `stream`. Once the other end has gone, what is written is discarded. */
hp_transport hp_posix_transport(hp_posix_stream *stream);

#ifdef __cplusplus
}
#endif

#endif
