#include "hilprof/cortex_m.h"

#include "port.h"

typedef struct {
    volatile uint32_t control;
    volatile uint32_t reload;
    volatile uint32_t value;
} systick_registers;

#define SYSTICK ((systick_registers *)0xE000E010)
#define DEMCR (*(volatile uint32_t *)0xE000EDFC)
#define DWT_CONTROL (*(volatile uint32_t *)0xE0001000)
#define DWT_CYCCNT (*(volatile uint32_t *)0xE0001004)
#define DWT_LOCK (*(volatile uint32_t *)0xE0001FB0)

enum {
    SYSTICK_ENABLE = 1 << 0,
    SYSTICK_CPU_CLOCK = 1 << 2,
    SYSTICK_COUNTFLAG = 1 << 16,
    SYSTICK_MAX_RELOAD = 0xFFFFFF,
    DEMCR_TRACE_ENABLE = 1 << 24,
    DWT_CYCCNT_ENABLE = 1 << 0,
};

hp_counter hp_dwt_counter(uint32_t cpu_hz) {
    DEMCR |= DEMCR_TRACE_ENABLE;
    DWT_LOCK = 0xC5ACCE55; /* a Cortex-M7 ignores writes until it is unlocked */
    DWT_CONTROL |= DWT_CYCCNT_ENABLE;
    return (hp_counter){
        .address = &DWT_CYCCNT,
        .tick_hz = cpu_hz,
        .period = HP_PERIOD_32_BITS,
        .per_core = true,
    };
}

/* A period runs from one zero to the next, since that is when COUNTFLAG and the interrupt rise. */
static uint32_t elapsed_at(const hp_systick *systick, uint32_t value) {
    return value == 0 || value >= systick->period ? 0 : systick->period - value;
}

static void begin_period(hp_systick *systick, uint32_t last_period) {
    systick->base += last_period;
    systick->period = SYSTICK->reload + 1;
    systick->elapsed = 0;
}

static uint64_t read_systick(void *context) {
    hp_systick *systick = context;
    uint32_t value = SYSTICK->value;
    bool flagged = SYSTICK->control & SYSTICK_COUNTFLAG;
    if (flagged || value >= systick->period || elapsed_at(systick, value) < systick->elapsed) {
        /* With no flag, either someone else took it or the counter was restarted with a new reload
         * value. After a restart, only the part of the old period that we saw is certain. */
        bool wrapped = flagged || SYSTICK->reload + 1 == systick->period;
        begin_period(systick, wrapped ? systick->period : systick->elapsed);
        systick->wrap_counted |= wrapped;
        value = SYSTICK->value;
    }
    systick->elapsed = elapsed_at(systick, value);
    return systick->base + systick->elapsed;
}

hp_counter hp_systick_counter(hp_systick *systick, uint32_t tick_hz) {
    if (!(SYSTICK->control & SYSTICK_ENABLE)) {
        SYSTICK->reload = SYSTICK_MAX_RELOAD;
        SYSTICK->value = 0;
        SYSTICK->control = SYSTICK_ENABLE | SYSTICK_CPU_CLOCK;
    }
    *systick = (hp_systick){.period = SYSTICK->reload + 1};
    return (hp_counter){
        .read = read_systick,
        .context = systick,
        .tick_hz = tick_hz,
        .per_core = true,
    };
}

void hp_systick_interrupt(hp_clock *clock) {
    /* The interrupt may start before the clock is set up. */
    if (!HP_ACQUIRE(clock->device))
        return;
    hp_systick *systick = clock->counter.context;
    hp_port_state state = hp_port_mask();
    (void)read_systick(systick);
    if (!systick->wrap_counted)
        begin_period(systick, systick->period);
    systick->wrap_counted = false;
    hp_port_unmask(state);
    hp_tick(clock);
}
