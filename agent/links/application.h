/* The link to the user's own program, which `record LINK -- PROGRAM` starts. */
#ifndef HP_AGENT_APPLICATION_H
#define HP_AGENT_APPLICATION_H

#include "agent/links/link.h"

/* Starts `argv` in the foreground, with the agent's own streams, and names a socket to it in
 * HILPROF_SOCKET. Processes that use hilprof/host.h connect to it, one at a time, each as a boot of
 * its own. There may be none.
 *
 * Read until HP_LINK_END, which comes once the program has exited: a script goes on after the run
 * of a process that it started has ended. Closing the link sooner stops the program. Closing fails
 * if the program had failed. */
hp_link *hp_application_link(char *const *argv, hp_error *error);

#endif
