/* A process that speaks to the host on its standard input and output. Threads stand for cores. */
#include "boards/board.h"

#include <hilprof/posix.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

typedef struct {
    void (*run)(unsigned core);
    unsigned core;
} core_start;

hp_transport board_transport(void) {
    static hp_posix_stream stream = {STDIN_FILENO, STDOUT_FILENO};
    if (isatty(STDOUT_FILENO)) {
        (void)fputs("This program speaks to hilprof. Run: hilprof record board:native\n", stderr);
        exit(2);
    }
    return hp_posix_transport(&stream);
}

hp_counter board_counter(void) {
    return hp_posix_counter();
}

static void *run_core(void *argument) {
    const core_start *start = argument;
    start->run(start->core);
    return NULL;
}

void board_start_core(unsigned core, void (*run)(unsigned core)) {
    static core_start starts[BOARD_CORES];
    pthread_t thread;
    starts[core] = (core_start){run, core};
    if (pthread_create(&thread, NULL, run_core, &starts[core]) != 0) {
        (void)fputs("cannot start a thread\n", stderr);
        exit(1);
    }
    pthread_detach(thread);
}

void board_idle(void) {
    nanosleep(&(struct timespec){.tv_nsec = 1000}, NULL);
}
