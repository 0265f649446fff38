/* A function that runs in turns with its caller, never at the same time. It is a thread underneath,
 * so that debuggers and sanitizers follow it. */
#ifndef HP_SIM_COROUTINE_H
#define HP_SIM_COROUTINE_H

#include <pthread.h>
#include <semaphore.h>

#include "host/base/error.h"

/* Zero it, then set `run` and `context`. */
typedef struct {
    void (*run)(void *context);
    void *context;
    bool started;
    bool finished;
    pthread_t thread;
    sem_t its_turn;
    sem_t callers_turn;
} hp_coroutine;

/* Runs the function until it yields or returns. Only the first call can fail. A coroutine that has
 * started must be resumed until it has finished, which frees it. */
bool hp_coroutine_resume(hp_coroutine *coroutine, hp_error *error);

/* For the function: waits until it is resumed. */
void hp_coroutine_yield(hp_coroutine *coroutine);

#endif
