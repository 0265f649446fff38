#include "sim/engine.h"

#include <string.h>

void hp_engine_clear(hp_engine *engine) {
    memset(engine->earliest, 0xFF, sizeof engine->earliest);
}

void hp_engine_set(hp_engine *engine, uint32_t timer, uint64_t time) {
    uint64_t winner = time << HP_ENGINE_TIMER_BITS | timer;
    for (uint32_t node = HP_ENGINE_TIMERS + timer; node > 1; node /= 2) {
        engine->earliest[node] = winner;
        uint64_t rival = engine->earliest[node ^ 1];
        winner = rival < winner ? rival : winner;
    }
    engine->earliest[1] = winner;
}

static uint64_t next_time(const hp_engine *engine) {
    return engine->earliest[1] >> HP_ENGINE_TIMER_BITS;
}

static bool move_to(hp_engine *engine, uint64_t time) {
    while (engine->interrupt_at < time && !engine->stopped) {
        engine->now = engine->interrupt_at;
        engine->interrupt(engine->context);
    }
    if (!engine->stopped)
        engine->now = time;
    return !engine->stopped;
}

bool hp_engine_step(hp_engine *engine) {
    if (next_time(engine) == HP_NEVER || !move_to(engine, next_time(engine)))
        return false;
    uint32_t timer = engine->earliest[1] % HP_ENGINE_TIMERS;
    hp_engine_set(engine, timer, engine->fire(engine->model, timer));
    return true;
}

bool hp_engine_run_until(hp_engine *engine, uint64_t time) {
    while (next_time(engine) <= time && hp_engine_step(engine)) {
    }
    return move_to(engine, time);
}
