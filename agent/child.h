/* A program that the agent starts. It gets a process group of its own, so that Ctrl-C reaches only
 * the agent, and it dies if the agent does. */
#ifndef HP_AGENT_CHILD_H
#define HP_AGENT_CHILD_H

#include <sys/types.h>

#include "host/base/error.h"

typedef struct {
    pid_t pid;
    int exited; /* a descriptor that becomes readable when it exits */
} hp_child;

/* Searches PATH for argv[0]. `input` and `output` become its standard input and output. */
bool hp_child_start(hp_child *child, char *const *argv, int input, int output, hp_error *error);

/* Waits up to timeout_ms, and says whether it has exited. */
bool hp_child_wait(const hp_child *child, int timeout_ms);

/* Gives it grace_ms to exit, then stops its whole group. Fails only if it had failed by itself. */
bool hp_child_end(hp_child *child, int grace_ms, hp_error *error);

#endif
