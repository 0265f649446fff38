/* Links to a program that the agent starts, whose standard output is the device's stream. */
#ifndef HP_AGENT_PROGRAM_H
#define HP_AGENT_PROGRAM_H

#include "agent/links/link.h"

typedef enum {
    HP_PROGRAM_PLAIN,    /* two pipes; it is given time to exit when the recording ends */
    HP_PROGRAM_EMULATOR, /* two pipes; it would run for ever, so it is stopped at once */

    /* An emulator with no input, whose output goes through a file. Unlike a pipe, a file is never
     * full, so nothing that the firmware sees depends on the host's speed. */
    HP_PROGRAM_ISOLATED,
} hp_program_mode;

hp_link *hp_program_link(char *const *argv, hp_program_mode mode, hp_error *error);

#endif
