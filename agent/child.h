/* A program that the agent starts. It does not outlive the thread that started it. */
#ifndef HP_AGENT_CHILD_H
#define HP_AGENT_CHILD_H

#include <sys/types.h>

#include "host/base/error.h"

typedef struct {
    pid_t pid;
    int exited; /* a descriptor that becomes readable when it exits, or -1 */
    bool in_foreground;
} hp_child;

/* Searches PATH for argv[0]. `input` and `output` become its standard input and output. It gets a
 * process group of its own, so that Ctrl-C reaches only the agent. */
bool hp_child_start(hp_child *child, char *const *argv, int input, int output, hp_error *error);

/* Starts it as a shell would: it shares the agent's streams and terminal, and gets Ctrl-C too.
 * `setting`, NAME=VALUE, is added to its environment. */
bool hp_child_start_in_foreground(hp_child *child, char *const *argv, char *setting,
                                  hp_error *error);

/* Waits up to timeout_ms, and says whether it has exited. */
bool hp_child_wait(const hp_child *child, int timeout_ms);

/* Gives it grace_ms to exit, then stops it, with its group if it has its own. Fails only if it had
 * failed by itself; Ctrl-C is no failure. */
bool hp_child_end(hp_child *child, int grace_ms, hp_error *error);

#endif
