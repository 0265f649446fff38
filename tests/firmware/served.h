/* What served.c on a board and caller.c on the host agree on. */
#ifndef TEST_FIRMWARE_SERVED_H
#define TEST_FIRMWARE_SERVED_H

/* Neither has its first character twice. */
#define SERVED_REQUEST "<run a kernel>"
#define SERVED_REPLY "<it has run>"

enum {
    SERVED_RUNS = 40,
    SERVED_TURNS = 1000000,
};

#endif
