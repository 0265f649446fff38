/* Every core marks as fast as it can into a blocking lane, and so does its timer interrupt. Then a
 * handler and a thread each mark more than the first lane's ring can hold. */
#include "tests/firmware/start.h"

enum {
    RUNS = 1500,
    TIMER_HZ = 9973,
    BURST = 2048,
};

_Static_assert(BURST > BOARD_SLOTS, "a burst must overflow the ring");

enum {
    TICK,
    HANDLER_BURST,
    THREAD_BURST
};

enum {
    RUN,
    TICKS_MARKED
};

static const hp_name names[] = {
    {HP_NAME_KERNEL, 0, "step"},
    {HP_NAME_INSTANT, TICK, "tick"},
    {HP_NAME_INSTANT, HANDLER_BURST, "handler's burst"},
    {HP_NAME_INSTANT, THREAD_BURST, "thread's burst"},
    {HP_NAME_COUNTER, RUN, "run"},
    {HP_NAME_COUNTER, TICKS_MARKED, "ticks marked"},
};

static struct {
    hp_clock *clock;
    volatile bool wants_tick;
    volatile uint32_t ticks_marked;
    uint32_t is_ready;
    uint32_t is_done;
} cores[BOARD_CORES];

static volatile bool wants_burst;

static void burst(hp_id instant) {
    for (int i = 0; i < BURST; i++)
        hp_instant(instant);
}

/* One tick for each run at most, which the ring's reserve can always take. */
static void on_timer(unsigned core) {
    hp_tick(cores[core].clock);
    if (cores[core].wants_tick) {
        hp_instant(TICK);
        cores[core].ticks_marked++;
        cores[core].wants_tick = false;
    }
    if (core == 0 && wants_burst) {
        burst(HANDLER_BURST);
        wants_burst = false;
    }
}

static void mark(unsigned core) {
    for (uint32_t run = 0; run < RUNS; run++) {
        cores[core].wants_tick = true;
        hp_kernel_start(0);
        hp_work(RUN, run);
        hp_kernel_end(0);
    }
    while (cores[core].wants_tick)
        board_idle();
    hp_count(TICKS_MARKED, cores[core].ticks_marked);
    __atomic_store_n(&cores[core].is_done, 1, __ATOMIC_RELEASE);
}

static void run_other_core(unsigned core) {
    cores[core].clock = start_other_core(core);
    board_start_timer(TIMER_HZ, on_timer);
    __atomic_store_n(&cores[core].is_ready, 1, __ATOMIC_RELEASE);
    mark(core);
    for (;;)
        board_idle();
}

static void wait_for(const uint32_t *flag) {
    while (!__atomic_load_n(flag, __ATOMIC_ACQUIRE))
        board_idle();
}

int main(void) {
    START(names, HP_FULL_BLOCK);
    cores[0].clock = &board_clock;
    hp_wait_for_host(&device);
    board_start_timer(TIMER_HZ, on_timer);
    for (unsigned core = 1; core < BOARD_CORES; core++) {
        board_start_core(core, run_other_core);
        wait_for(&cores[core].is_ready);
    }
    mark(0);
    for (unsigned core = 1; core < BOARD_CORES; core++)
        wait_for(&cores[core].is_done);

    hp_flush(&device);
    wants_burst = true;
    while (wants_burst)
        board_idle();
    burst(THREAD_BURST);
    hp_end(&device);
    return 0;
}
