/* A function on a thread of its own, which runs from a resume until it yields. The caller may do
 * other work meanwhile, and may touch what the two share only after it has waited. */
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
    bool running; /* it was resumed and not yet waited for */
    bool finished;
    pthread_t thread;
    sem_t its_turn;
    sem_t callers_turn;
} hp_coroutine;

/* Lets a function that is neither running nor finished go on. Only the first call can fail. After
 * it, the coroutine must be resumed and waited for until it has finished, which frees it. */
bool hp_coroutine_resume(hp_coroutine *coroutine, hp_error *error);

/* Waits until the function has yielded or returned, if it is running. */
void hp_coroutine_wait(hp_coroutine *coroutine);

/* For the function: waits until it is resumed. */
void hp_coroutine_yield(hp_coroutine *coroutine);

#endif
