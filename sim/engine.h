/* Discrete events in virtual time. Each part of a model owns one timer, known by its number. Timers
 * fire in order of time, and of number within one tick, so a run always repeats. */
#ifndef HP_SIM_ENGINE_H
#define HP_SIM_ENGINE_H

#include <stdbool.h>
#include <stdint.h>

enum {
    HP_ENGINE_TIMER_BITS = 7,
    HP_ENGINE_TIMERS = 1 << HP_ENGINE_TIMER_BITS,
};

/* The time of a timer that is not set. */
#define HP_NEVER (UINT64_MAX >> HP_ENGINE_TIMER_BITS)

typedef struct {
    uint64_t now;
    bool stopped; /* nothing more fires, and time stands still */

    /* Returns when the timer is to fire next. It may set any timer but its own. */
    uint64_t (*fire)(void *model, uint32_t timer);
    void *model;

    /* Called as time passes interrupt_at, which it must move on. It is no part of the model: an
     * engine with only this to do is quiet. */
    void (*interrupt)(void *context);
    void *context;
    uint64_t interrupt_at;

    uint64_t earliest[2 * HP_ENGINE_TIMERS]; /* a tournament tree of time and number */
} hp_engine;

/* Unsets every timer. A zeroed engine needs this before use. */
void hp_engine_clear(hp_engine *engine);

/* `time` is now or later. */
void hp_engine_set(hp_engine *engine, uint32_t timer, uint64_t time);

/* Fires the earliest timer. False if the engine is quiet or stopped. */
bool hp_engine_step(hp_engine *engine);

/* Fires what is due up to and including `time`, and moves on to it. False if it was stopped. */
bool hp_engine_run_until(hp_engine *engine, uint64_t time);

#endif
