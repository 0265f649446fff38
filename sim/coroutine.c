#include "sim/coroutine.h"

#include <string.h>

static void wait_for(sem_t *turn) {
    /* A signal cuts the wait short. */
    while (sem_wait(turn) != 0) {
    }
}

static void *run_thread(void *context) {
    hp_coroutine *coroutine = context;
    wait_for(&coroutine->its_turn);
    coroutine->run(coroutine->context);
    coroutine->finished = true;
    sem_post(&coroutine->callers_turn);
    return NULL;
}

bool hp_coroutine_resume(hp_coroutine *coroutine, hp_error *error) {
    if (!coroutine->started) {
        sem_init(&coroutine->its_turn, 0, 0);
        sem_init(&coroutine->callers_turn, 0, 0);
        int cause = pthread_create(&coroutine->thread, NULL, run_thread, coroutine);
        if (cause != 0)
            return hp_fail(error, "cannot start a thread: %s", strerror(cause));
        coroutine->started = true;
    }
    coroutine->running = true;
    sem_post(&coroutine->its_turn);
    return true;
}

void hp_coroutine_wait(hp_coroutine *coroutine) {
    if (!coroutine->running)
        return;
    coroutine->running = false;
    wait_for(&coroutine->callers_turn);
    if (coroutine->finished) {
        pthread_join(coroutine->thread, NULL);
        sem_destroy(&coroutine->its_turn);
        sem_destroy(&coroutine->callers_turn);
    }
}

void hp_coroutine_yield(hp_coroutine *coroutine) {
    sem_post(&coroutine->callers_turn);
    wait_for(&coroutine->its_turn);
}
