/* What the files behind hilprof/host.h share. Each includes this first.
 *
 *   posix_markers.c   the public functions, and each thread's open zones
 *   posix_names.c     ids for texts
 *   posix_lanes.c     lanes for threads
 *   posix_run.c       the start and the end, and the thread that pumps between them
 *   posix_sink.c      where frames go: the agent's socket, or
 *   posix_capture.c   a capture file
 *   posix_clock.c     the counter and its rate
 *
 * The pump takes no lock and allocates nothing, so the run can end whatever the thread that calls
 * exit() was doing. Nothing is ever freed, as other threads may go on marking meanwhile. */
#ifndef HP_FIRMWARE_POSIX_HOST_H
#define HP_FIRMWARE_POSIX_HOST_H

#ifndef _GNU_SOURCE
#define _GNU_SOURCE /* NOLINT: the name is the C library's */
#endif

#include "../internal.h"

#define HP_MS_IN_NS INT64_C(1000000)

/* ---- posix_run.c */

typedef enum {
    HP_RUN_UNDECIDED,
    HP_RUN_RECORDING,
    HP_RUN_OVER, /* or never wanted */
} hp_run_state;

extern hp_run_state hp_run_state_now;
extern hp_device hp_run_device;
extern hp_clock hp_run_clock;

/* Starts the run if the environment asks for one, and says whether it is recording. */
bool hp_run_decide(void);

static inline bool hp_run_is_recording(void) {
    hp_run_state state = HP_ACQUIRE(hp_run_state_now);
    return state == HP_RUN_UNDECIDED ? hp_run_decide() : state == HP_RUN_RECORDING;
}

/* Gives the pump a moment to make room in a ring. False if it never will. */
bool hp_run_wait(hp_lane *lane);

/* Writes a line on standard error. */
__attribute__((format(printf, 1, 2))) void hp_run_warn(const char *format, ...);

/* ---- posix_names.c */

/* The table for the device's configuration, or NULL for want of memory. */
const hp_name *hp_names_create(void);

hp_id hp_names_id(hp_name_space space, const char *text);

/* The wire gives a zone one section, so a zone has another id in each section that it is used in.
 */
hp_id hp_names_in_section(hp_id zone, hp_id section);

/* ---- posix_lanes.c */

enum {
    HP_LANE_SLOTS = 1 << 17,
    HP_MAX_OPEN_ZONES = 1024, /* as deep as the host follows them */
};

typedef struct {
    hp_id named; /* what the program calls it */
    hp_id marked;
} hp_open_zone;

/* What a thread holds from its first marker until it exits. */
typedef struct {
    uint32_t depth;
    hp_open_zone open[HP_MAX_OPEN_ZONES];
    hp_lane lane;
} hp_thread;

/* NULL if the calling thread has no lane. */
extern _Thread_local hp_thread *hp_own_thread;

/* From now on, a thread's first marker gets it a lane. */
bool hp_lanes_start(void);

/* Gets the calling thread a lane of that name, or with NULL of the usual one. NULL on failure. */
hp_thread *hp_lanes_take(const char *name);

/* Whether no thread holds one. */
bool hp_lanes_are_idle(void);

/* Takes the calling thread's lane away. */
void hp_lanes_forget(void);

/* Leaves nothing that points into this library, which may be about to be unloaded. */
void hp_lanes_stop(void);

/* ---- posix_capture.c */

enum {
    HP_CHUNK_ROOM = 1 << 16,
    HP_CHUNK_PREFIX = 25, /* the heads of the chunk, of its zstd frame and of that one's block */
};

typedef struct {
    int fd;
    size_t size; /* of the records that wait */
    uint8_t chunk[HP_CHUNK_PREFIX + HP_CHUNK_ROOM];
} hp_capture_file;

/* These set errno when they fail; EWOULDBLOCK means that another process is writing the file. */
bool hp_capture_file_create(hp_capture_file *file, const char *path);
bool hp_capture_file_add(hp_capture_file *file, const uint8_t *frame, size_t size);
bool hp_capture_file_flush(hp_capture_file *file);
bool hp_capture_file_finish(hp_capture_file *file, int64_t elapsed_ns);

/* ---- posix_sink.c. Only one thread at a time uses it. */

typedef struct {
    bool is_file;
    bool broken;      /* for good */
    bool refused;     /* the latest frame found no room */
    uint32_t replies; /* to probes, so far */
} hp_sink_status;

extern hp_sink_status hp_sink;

/* Whether the environment names a socket or a file. */
bool hp_sink_is_wanted(void);

/* Tells the user why if it fails. */
bool hp_sink_open(hp_transport *transport);

/* Sends what can go now, and waits until the sink wants attention, `wake_fd` is readable or the
 * time is up. True if `wake_fd` is readable. */
bool hp_sink_exchange(int wake_fd, int64_t timeout_ns);

/* Sends all that is left, however long that takes. */
void hp_sink_finish(void);

/* Sends nothing, so a forked child may call it. */
void hp_sink_close(void);

/* ---- posix_clock.c */

int64_t hp_host_now_ns(void);

/* The quickest counter that is right. Measuring its rate may take a millisecond. */
hp_counter hp_host_counter(void);

/* The rate over all the time since hp_host_counter(), or 0 if that tells nothing new. */
uint64_t hp_host_counter_hz(void);

#endif
