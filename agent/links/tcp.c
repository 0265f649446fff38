/* tcp:HOST:PORT, with an IPv6 address in brackets. */
#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "agent/links/descriptor.h"

enum {
    CONNECT_MS = 5000,
    UNANSWERED_MS = 3000,
};

/* 0, or the cause of the failure. */
static int finish_connecting(int fd, int timeout_ms) {
    int ready = poll(&(struct pollfd){.fd = fd, .events = POLLOUT}, 1, timeout_ms);
    if (ready <= 0)
        return ready == 0 ? ETIMEDOUT : errno;
    int cause = 0;
    socklen_t size = sizeof cause;
    return getsockopt(fd, SOL_SOCKET, SO_ERROR, &cause, &size) == 0 ? cause : errno;
}

/* The socket, or -1 with *cause set. */
static int connect_to(const struct addrinfo *address, int timeout_ms, int *cause) {
    int fd = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    *cause = fd < 0 || connect(fd, address->ai_addr, address->ai_addrlen) != 0 ? errno : 0;
    if (*cause == EINPROGRESS)
        *cause = finish_connecting(fd, timeout_ms);
    if (*cause != 0) {
        if (fd >= 0)
            close(fd);
        return -1;
    }
    /* A probe that waited for Nagle's algorithm would tell nothing. */
    (void)setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    /* A pulled cable closes nothing. It shows when the probes go unacknowledged. */
    (void)setsockopt(fd, IPPROTO_TCP, TCP_USER_TIMEOUT, &(int){UNANSWERED_MS}, sizeof(int));
    return fd;
}

static bool split_address(const char *address, char *host, size_t capacity, const char **port,
                          hp_error *error) {
    const char *colon = strrchr(address, ':');
    char *end = NULL;
    unsigned long number = colon ? strtoul(colon + 1, &end, 10) : 0;
    if (number == 0 || number > UINT16_MAX || *end || colon == address)
        return hp_fail(error, "expected tcp:HOST:PORT, with a port from 1 to 65535");
    int brackets = address[0] == '[' && colon[-1] == ']';
    (void)snprintf(host, capacity, "%.*s", (int)(colon - address) - 2 * brackets,
                   address + brackets);
    *port = colon + 1;
    return true;
}

static int open_address(const char *address, int timeout_ms, hp_error *error) {
    char host[NI_MAXHOST];
    const char *port = NULL;
    if (!split_address(address, host, sizeof host, &port, error))
        return -1;
    struct addrinfo *found = NULL;
    int cause = getaddrinfo(host, port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (cause != 0) {
        (void)hp_fail_link(error, "cannot find the host: %s", gai_strerror(cause));
        return -1;
    }
    int fd = -1;
    for (const struct addrinfo *each = found; each && fd < 0; each = each->ai_next)
        fd = connect_to(each, timeout_ms, &cause);
    freeaddrinfo(found);
    if (fd < 0)
        (void)hp_fail_link(error, "cannot connect: %s; is the device up and listening?",
                           strerror(cause));
    return fd;
}

hp_link *hp_tcp_open(const char *address, const hp_link_options *options, hp_error *error) {
    (void)options;
    int fd = open_address(address, CONNECT_MS, error);
    hp_link *link = fd < 0 ? NULL : hp_descriptor_link(fd, open_address, address, error);
    if (link)
        link->advice = "check the port, and that the firmware calls hp_pump()";
    return link;
}
