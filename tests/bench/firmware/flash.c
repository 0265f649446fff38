/* Links more and more of the library, with no call sites: 0 nothing, 1 all that markers and
 * hp_tick() need, 2 everything. */
#include <hilprof/cortex_m.h>
#include <hilprof/hilprof.h>

typedef void (*any_function)(void);

static const volatile any_function kept[] = {
#if PARTS >= 1
    (any_function)hp_put_,
    (any_function)hp_put_current_,
    (any_function)hp_put_values_,
    (any_function)hp_stamp_,
    (any_function)hp_lane_use,
    (any_function)hp_current_lane,
    (any_function)hp_tick,
#endif
#if PARTS >= 2
    (any_function)hp_lane_recover,
    (any_function)hp_keep_names,
    (any_function)hp_clock_set_rate,
    (any_function)hp_clock_slept,
    (any_function)hp_add_names,
    (any_function)hp_device_init,
    (any_function)hp_clock_init,
    (any_function)hp_lane_init,
    (any_function)hp_set_level,
    (any_function)hp_pump,
    (any_function)hp_wait_for_host,
    (any_function)hp_flush,
    (any_function)hp_end,
    (any_function)hp_dwt_counter,
    (any_function)hp_systick_counter,
    (any_function)hp_systick_interrupt,
#endif
    NULL,
};

int main(void) {
    return kept[0] != NULL;
}
