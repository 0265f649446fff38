/* Marks each kernel twice: by a SysTick that wraps every millisecond, and by the board's 32-bit
 * timer, which never wraps here and so tells the truth. Both run at 25 MHz. */
#include <hilprof/cortex_m.h>

#include "boards/common/cortex_m.h"
#include "tests/firmware/start.h"

enum {
    TICK_HZ = 25000000,
    TURNS_PER_MS = 15625, /* at 32 ns an instruction */
};

enum {
    SHORT,
    LONG,
    MASKED,
    FLAG_STOLEN,
    RELOADED,
    AFTER_SILENCE,
    AFTER_FULL_RING,
    FILLER,
};

static const hp_name names[] = {
    {HP_NAME_KERNEL, SHORT, "short"},
    {HP_NAME_KERNEL, LONG, "long"},
    {HP_NAME_KERNEL, MASKED, "masked"},
    {HP_NAME_KERNEL, FLAG_STOLEN, "flag stolen"},
    {HP_NAME_KERNEL, RELOADED, "reloaded"},
    {HP_NAME_KERNEL, AFTER_SILENCE, "after silence"},
    {HP_NAME_KERNEL, AFTER_FULL_RING, "after full ring"},
};

static hp_clock systick_clock;
static hp_lane lane;
static volatile bool steals_flag;
static volatile uint32_t interrupts;

void systick_handler(void) {
    if (steals_flag)
        (void)SYSTICK_CONTROL;
    hp_systick_interrupt(&systick_clock);
    interrupts++;
}

/* Masked, so that no interrupt comes between a marker and its twin. */
static void begin(hp_id kernel) {
    mask_interrupts();
    hp_kernel_start(kernel);
    hp_lane_kernel_start(&lane, kernel);
    unmask_interrupts();
}

static void end(hp_id kernel) {
    mask_interrupts();
    hp_kernel_end(kernel);
    hp_lane_kernel_end(&lane, kernel);
    unmask_interrupts();
    hp_flush(&device);
}

static void run(hp_id kernel, uint32_t turns) {
    begin(kernel);
    spin(turns);
    end(kernel);
}

/* Starts just after a wrap, and ends just after the next while its interrupt is still held off. */
static void run_masked(void) {
    for (uint32_t seen = interrupts; interrupts == seen;) {
    }
    begin(MASKED);
    mask_interrupts();
    spin(TURNS_PER_MS + TURNS_PER_MS / 10);
    end(MASKED);
}

static void overflow_the_ring(void) {
    for (int i = 0; i < 100; i++) {
        hp_lane_kernel_start(&lane, FILLER);
        spin(TURNS_PER_MS / 2);
        hp_lane_kernel_end(&lane, FILLER);
    }
    hp_flush(&device);
}

int main(void) {
    static hp_systick systick;
    static hp_slot slots[HP_MIN_SLOTS];
    START(names, HP_FULL_DROP);
    start_systick(TICK_HZ / 1000, SYSTICK_INTERRUPTS | SYSTICK_ON_CPU_CLOCK);
    hp_counter counter = hp_systick_counter(&systick, TICK_HZ);
    if (!hp_clock_init(&systick_clock, &device, &counter) ||
        !hp_lane_init(&lane, &(hp_lane_config){.name = "systick",
                                               .clock = &systick_clock,
                                               .slots = slots,
                                               .slot_count = HP_MIN_SLOTS}))
        return 1;
    hp_wait_for_host(&device);

    for (uint32_t i = 1; i <= 200; i++)
        run(SHORT, 97 * i);
    run(LONG, 250 * TURNS_PER_MS);
    run_masked();
    steals_flag = true;
    run(FLAG_STOLEN, 50 * TURNS_PER_MS);
    steals_flag = false;
    spin(500 * TURNS_PER_MS);
    run(AFTER_SILENCE, 1000);
    overflow_the_ring();
    run(AFTER_FULL_RING, 1000);

    begin(RELOADED);
    SYSTICK_RELOAD = 7001;
    spin(20 * TURNS_PER_MS);
    SYSTICK_RELOAD = 90000;
    spin(20 * TURNS_PER_MS);
    end(RELOADED);
    hp_end(&device);
    return 0;
}
