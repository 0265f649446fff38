/* The user's side of a recording: the host's real clock, the status line, Ctrl-C and the keys that
 * set the level. It is the one place with global state, which signal handlers need. */
#ifndef HP_AGENT_CONSOLE_H
#define HP_AGENT_CONSOLE_H

#include "agent/session/session.h"

typedef struct {
    const char *name;
    int64_t began_ns;
    bool shows_status;
    bool reads_keys;
    bool has_line;
    bool said_waiting;
    int64_t rate_from_ns;
    uint64_t rate_from_events;
    double events_per_s;
} hp_console;

/* Starts the clock, takes over SIGINT, SIGTERM and SIGHUP, and fills in the session's hooks. */
void hp_console_open(hp_console *console, hp_session_options *options);

/* Removes the status line. */
void hp_console_close(hp_console *console);

#endif
