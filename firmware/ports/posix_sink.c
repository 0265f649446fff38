/* The transport of a host program. It gathers frames, as a system call for each would cost more
 * than the markers in it. */
#include "posix_host.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "../frame.h"

static const int64_t FILE_FLUSH_NS = 100 * HP_MS_IN_NS;

hp_sink_status hp_sink;

static struct {
    hp_capture_file capture;
    char *path;
    int64_t began_ns;
    int64_t flushed_ns;
} file;

static struct {
    int fd;
    bool readable;
    bool heard;
    size_t size;
    uint8_t bytes[1 << 16];
} agent;

static bool is_open;

/* ---- The file */

static void check_file(bool ok) {
    if (!ok)
        hp_run_warn("%s: cannot write: %s; what was written before can be read", file.path,
                    strerror(errno));
    hp_sink.broken |= !ok;
}

static size_t write_file(void *context, const uint8_t *frame, size_t size) {
    (void)context;
    if (hp_sink.broken)
        return 0;
    check_file(hp_capture_file_add(&file.capture, frame, size));
    return size;
}

static bool open_file(const char *path) {
    hp_sink.is_file = true;
    file.began_ns = hp_host_now_ns();
    file.capture.fd = -1;
    if ((file.path = strdup(path)) && hp_capture_file_create(&file.capture, path)) {
        /* A program that this one starts would otherwise write over the capture. This only swaps
         * a pointer, whereas unsetenv() moves the entries that other threads may be reading. */
        (void)setenv("HILPROF_CAPTURE", "", 1);
        return true;
    }
    if (errno == EWOULDBLOCK)
        hp_run_warn("%s: another process is writing it, so this one is not recorded", path);
    else
        hp_run_warn("%s: cannot write: %s; this process is not recorded", path, strerror(errno));
    return false;
}

/* ---- The socket */

static void lose_agent(void) {
    if (!hp_sink.broken && !agent.heard)
        hp_run_warn("this process is not recorded: `hilprof record` takes one at a time");
    hp_sink.broken = true;
    agent.size = 0;
}

static void send_waiting(void) {
    if (agent.size == 0)
        return;
    ssize_t sent = send(agent.fd, agent.bytes, agent.size, MSG_NOSIGNAL | MSG_DONTWAIT);
    if (sent > 0) {
        agent.size -= (size_t)sent;
        memmove(agent.bytes, agent.bytes + sent, agent.size);
    } else if (errno != EAGAIN && errno != EINTR) {
        lose_agent();
    }
}

static size_t write_socket(void *context, const uint8_t *frame, size_t size) {
    (void)context;
    hp_sink.refused = hp_sink.broken || agent.size + size > sizeof agent.bytes;
    if (hp_sink.refused)
        return 0;
    memcpy(agent.bytes + agent.size, frame, size);
    agent.size += size;
    if (frame[1] == hp_fw_Kind_KIND_PROBE_REPLY) {
        hp_sink.replies++;
        send_waiting();
    }
    return size;
}

static size_t read_socket(void *context, uint8_t *bytes, size_t capacity) {
    (void)context;
    if (!agent.readable)
        return 0;
    ssize_t got = recv(agent.fd, bytes, capacity, MSG_DONTWAIT);
    agent.readable = got == (ssize_t)capacity;
    agent.heard |= got > 0;
    if (got == 0 || (got < 0 && errno != EAGAIN && errno != EINTR))
        lose_agent();
    return got > 0 ? (size_t)got : 0;
}

/* Any user can take the name of a socket whose agent has gone. */
static bool is_own_agent(void) {
    struct ucred peer;
    socklen_t size = sizeof peer;
    if (getsockopt(agent.fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0)
        return false;
    errno = EACCES;
    return peer.uid == geteuid() || geteuid() == 0;
}

/* The name is "@" and an address in the abstract namespace. */
static bool open_socket(const char *name) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    size_t size = strnlen(name, sizeof address.sun_path);
    memcpy(address.sun_path + 1, name + 1, size - 1);
    agent.fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (agent.fd >= 0 &&
        connect(agent.fd, (struct sockaddr *)&address,
                (socklen_t)(offsetof(struct sockaddr_un, sun_path) + size)) == 0 &&
        is_own_agent())
        return true;
    hp_run_warn("cannot reach `hilprof record` at %s: %s; this process is not recorded", name,
                strerror(errno));
    return false;
}

/* ---- Either */

static const char *setting(const char *name) {
    const char *value = secure_getenv(name);
    return value && *value ? value : NULL;
}

bool hp_sink_is_wanted(void) {
    return setting("HILPROF_SOCKET") || setting("HILPROF_CAPTURE");
}

bool hp_sink_open(hp_transport *transport) {
    const char *name = setting("HILPROF_SOCKET");
    const char *path = setting("HILPROF_CAPTURE");
    *transport = name ? (hp_transport){.read = read_socket, .write = write_socket}
                      : (hp_transport){.write = write_file};
    bool ok = name ? open_socket(name) : path && open_file(path);
    is_open = name || path;
    return ok;
}

bool hp_sink_exchange(int wake_fd, int64_t timeout_ns) {
    struct pollfd news[] = {{.fd = wake_fd, .events = POLLIN}, {.fd = -1}};
    if (!hp_sink.is_file) {
        send_waiting();
        bool has_more = agent.size > 0 || hp_sink.refused;
        news[1] = (struct pollfd){.fd = agent.fd, .events = has_more ? POLLIN | POLLOUT : POLLIN};
    } else if (!hp_sink.broken && hp_host_now_ns() - file.flushed_ns >= FILE_FLUSH_NS) {
        file.flushed_ns = hp_host_now_ns();
        check_file(hp_capture_file_flush(&file.capture));
    }
    (void)ppoll(news, 2, &(struct timespec){.tv_nsec = timeout_ns}, NULL);
    agent.readable |= (news[1].revents & ~POLLOUT) != 0;
    return news[0].revents != 0;
}

void hp_sink_finish(void) {
    if (hp_sink.is_file && !hp_sink.broken)
        check_file(hp_capture_file_finish(&file.capture, hp_host_now_ns() - file.began_ns));
    for (send_waiting(); agent.size > 0; send_waiting())
        (void)poll(&(struct pollfd){.fd = agent.fd, .events = POLLOUT}, 1, -1);
}

void hp_sink_close(void) {
    int fd = hp_sink.is_file ? file.capture.fd : agent.fd;
    if (is_open && fd >= 0)
        close(fd);
    is_open = false;
}
