#include "tests/support/wires.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#include "host/formats/readers.h"
#include "tests/support/check.h"

enum {
    POLL_US = 5000,
    MOST_POLLS = 24000,
};

static int *number_kept(int number) {
    int *kept = test_keep(malloc(sizeof *kept));
    *kept = number;
    return kept;
}

static void close_kept(void *fd) {
    close(*(int *)fd);
}

int test_close_later(int fd) {
    CHECK(fd >= 0);
    test_defer(close_kept, number_kept(fd));
    return fd;
}

/* The number stays taken, so that the deferred close cannot hit another file. */
void test_hang_up(int fd) {
    int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
    CHECK(nothing >= 0 && dup3(nothing, fd, O_CLOEXEC) == fd);
    close(nothing);
}

int test_open_terminal(const char **path) {
    int master = test_close_later(posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC));
    struct termios settings;
    CHECK(grantpt(master) == 0 && unlockpt(master) == 0 && tcgetattr(master, &settings) == 0);
    cfmakeraw(&settings);
    CHECK(tcsetattr(master, TCSANOW, &settings) == 0);
    *path = test_format("%s", ptsname(master));
    return master;
}

int test_listen(const char **link) {
    int fd = test_close_later(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    CHECK(bind(fd, (struct sockaddr *)&address, size) == 0 && listen(fd, 4) == 0);
    CHECK(getsockname(fd, (struct sockaddr *)&address, &size) == 0);
    *link = test_format("tcp:127.0.0.1:%d", ntohs(address.sin_port));
    return fd;
}

int test_accept(int listener) {
    int fd = test_close_later(accept4(listener, NULL, NULL, SOCK_CLOEXEC));
    CHECK(setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)) == 0);
    return fd;
}

void test_kill(pid_t pid) {
    if (waitpid(pid, NULL, WNOHANG) == 0 && kill(pid, SIGKILL) == 0)
        waitpid(pid, NULL, 0);
}

static void kill_kept(void *pid) {
    test_kill(*(int *)pid);
}

pid_t test_start_device(int fd, const char *const *argv) {
    return test_start_between(fd, fd, argv);
}

pid_t test_start_between(int input, int output, const char *const *argv) {
    pid_t pid = fork();
    if (pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        dup2(input, STDIN_FILENO);
        dup2(output, STDOUT_FILENO);
        execvp(argv[0], (char *const *)argv);
        _exit(127);
    }
    CHECK(pid > 0);
    test_defer(kill_kept, number_kept(pid));
    return pid;
}

void test_await(bool (*holds)(const void *argument), const void *argument) {
    for (int polls = 0; !holds(argument); polls++) {
        if (polls == MOST_POLLS)
            FAIL("what the test waited for never happened");
        usleep(POLL_US);
    }
}

typedef struct {
    const char *path;
    unsigned count;
} wanted_kernels;

static bool has_kernels(const void *argument) {
    const wanted_kernels *wanted = argument;
    hp_error error;
    hp_trace *trace = hp_trace_open(wanted->path, &error);
    bool has = trace && hp_trace_scan(trace, NULL, &error) &&
               trace->counts.spans[HP_SPAN_KERNEL] >= wanted->count;
    hp_trace_close(trace);
    return has;
}

void test_await_kernels(const char *path, unsigned count) {
    test_await(has_kernels, &(wanted_kernels){path, count});
}
