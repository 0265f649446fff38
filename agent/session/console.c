#include "agent/session/console.h"

#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#include "agent/cli.h"
#include "host/base/grid.h"
#include "host/clock/ticks.h"

static const int64_t PATIENCE_NS = 2 * HP_NS_PER_S;
static const int64_t RATE_NS = HP_NS_PER_S / 2;

static volatile sig_atomic_t stop_wanted;

static void ask_to_stop(int signal_number) {
    (void)signal_number;
    stop_wanted = 1;
}

/* The raw clock, because NTP changes the rate of the other far faster than a crystal wanders. */
static int64_t raw_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_RAW, &now);
    return now.tv_sec * HP_NS_PER_S + now.tv_nsec;
}

static int64_t now_ns(void *context) {
    return raw_ns() - ((const hp_console *)context)->began_ns;
}

static bool is_foreground_terminal(int fd) {
    return isatty(fd) && tcgetpgrp(fd) == getpgrp();
}

static void read_keys(hp_console *console, hp_session_wishes *wishes) {
    char keys[16];
    if (!is_foreground_terminal(STDIN_FILENO) ||
        poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, 0) <= 0)
        return;
    ssize_t count = read(STDIN_FILENO, keys, sizeof keys);
    console->reads_keys = count > 0;
    for (ssize_t i = 0; i < count; i++)
        if (keys[i] >= '0' && keys[i] <= '3')
            wishes->level = (uint32_t)(keys[i] - '0');
}

static void show_status(hp_console *console, const hp_session_status *status) {
    int64_t since_ns = status->elapsed_ns - console->rate_from_ns;
    if (since_ns > 0 && (since_ns >= RATE_NS || console->rate_from_ns == 0))
        console->events_per_s =
            (double)(status->events - console->rate_from_events) * 1e9 / (double)since_ns;
    if (since_ns >= RATE_NS) {
        console->rate_from_ns = status->elapsed_ns;
        console->rate_from_events = status->events;
    }
    char line[200];
    (void)snprintf(
        line, sizeof line,
        "%.1f s  %" PRIu64 " events  %.0f events/s  %" PRIu64 " lost  clock %s%s  level %u",
        (double)status->elapsed_ns * 1e-9, status->events, console->events_per_s,
        status->lost_events, status->bound_ns < 0 ? "unaligned" : "within ",
        status->bound_ns < 0 ? "" : hp_readable((double)status->bound_ns, HP_UNIT_NS).text,
        status->level);
    /* A line that wrapped could not be drawn over. */
    struct winsize window = {0};
    (void)ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    (void)fprintf(stderr, "\r%.*s\033[K", window.ws_col ? window.ws_col - 1 : 79, line);
    console->has_line = true;
}

static void watch(void *context, const hp_session_status *status, hp_session_wishes *wishes) {
    hp_console *console = context;
    wishes->stop = stop_wanted;
    if (console->reads_keys)
        read_keys(console, wishes);
    if (status->heard && console->shows_status)
        show_status(console, status);
    if (!status->heard && !console->said_waiting && status->elapsed_ns >= PATIENCE_NS) {
        console->said_waiting = true;
        hp_say("%s: waiting for the device; %s", console->name,
               status->bytes ? "what has come so far is not hilprof's" : "nothing has come yet");
    }
}

void hp_console_open(hp_console *console, hp_session_options *options) {
    *console = (hp_console){
        .name = options->name,
        .began_ns = raw_ns(),
        .shows_status = isatty(STDERR_FILENO),
        .reads_keys = isatty(STDERR_FILENO),
    };
    options->context = console;
    options->now_ns = now_ns;
    options->watch = watch;

    const struct sigaction action = {.sa_handler = ask_to_stop};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    if (signal(SIGHUP, ask_to_stop) == SIG_IGN)
        (void)signal(SIGHUP, SIG_IGN); /* under nohup */
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);
}

void hp_console_close(hp_console *console) {
    if (console->has_line)
        (void)fputs("\r\033[K", stderr);
    console->has_line = false;
}
