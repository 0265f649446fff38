/* The time-stamp counter of x86 where the kernel trusts it, and otherwise the kernel's clock. */
#include "posix_host.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

#include "hilprof/posix.h"

int64_t hp_host_now_ns(void) {
    hp_counter clock = hp_posix_counter();
    return (int64_t)clock.read(clock.context);
}

#ifdef __x86_64__

enum {
    TRIES = 8
};

/* At `ticks`, give or take `doubt_ticks`, the kernel's clock read `ns`. */
typedef struct {
    uint64_t ticks;
    uint64_t doubt_ticks;
    int64_t ns;
} reading;

typedef struct {
    double hz;
    double doubt_hz;
} rate;

static reading first_reading;
static rate first_rate;

static uint64_t read_tsc(void *context) {
    (void)context;
    return __builtin_ia32_rdtsc();
}

static uint64_t read_tsc_in_order(void) {
    __builtin_ia32_lfence();
    uint64_t ticks = __builtin_ia32_rdtsc();
    __builtin_ia32_lfence();
    return ticks;
}

/* The kernel keeps time by it only while it has a constant rate and agrees between CPUs. */
static bool kernel_trusts_tsc(void) {
    char name[8] = "";
    FILE *file = fopen("/sys/devices/system/clocksource/clocksource0/current_clocksource", "re");
    if (!file)
        return false;
    bool trusts = fgets(name, sizeof name, file) && strcmp(name, "tsc\n") == 0;
    (void)fclose(file);
    return trusts;
}

static reading read_both(void) {
    reading best = {.doubt_ticks = UINT64_MAX};
    for (int i = 0; i < TRIES; i++) {
        uint64_t before = read_tsc_in_order();
        int64_t ns = hp_host_now_ns();
        uint64_t doubt_ticks = (read_tsc_in_order() - before) / 2 + 1;
        if (doubt_ticks < best.doubt_ticks)
            best = (reading){before + doubt_ticks, doubt_ticks, ns};
    }
    return best;
}

static rate rate_so_far(void) {
    reading last = read_both();
    double per_s = 1e9 / (double)(last.ns - first_reading.ns);
    return (rate){
        (double)(last.ticks - first_reading.ticks) * per_s,
        (double)(last.doubt_ticks + first_reading.doubt_ticks) * per_s,
    };
}

hp_counter hp_host_counter(void) {
    if (!kernel_trusts_tsc())
        return hp_posix_counter();
    first_reading = read_both();
    for (struct timespec left = {.tv_nsec = HP_MS_IN_NS}; nanosleep(&left, &left) != 0;) {
    }
    first_rate = rate_so_far();
    return (hp_counter){.read = read_tsc, .tick_hz = (uint64_t)first_rate.hz};
}

uint64_t hp_host_counter_hz(void) {
    if (first_rate.hz == 0)
        return 0;
    /* The two disagree if the machine was suspended, which only one of the clocks counts. */
    rate now = rate_so_far();
    double doubt_hz = now.doubt_hz + first_rate.doubt_hz;
    bool agrees = now.hz >= first_rate.hz - doubt_hz && now.hz <= first_rate.hz + doubt_hz;
    return agrees ? (uint64_t)now.hz : 0;
}

#else

hp_counter hp_host_counter(void) {
    return hp_posix_counter();
}

uint64_t hp_host_counter_hz(void) {
    return 0;
}

#endif
