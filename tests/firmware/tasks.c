/* A round-robin scheduler that pre-empts three tasks, which all run the same kernel. Each has a
 * lane, and notes the timer's own readings around its markers as the truth. Each also marks the
 * lane "shared", which is the mistake that a lane per task avoids. */
#include "boards/common/cortex_m.h"
#include "tests/firmware/start.h"

#define INTERRUPT_CONTROL (*(volatile uint32_t *)0xE000ED04)

enum {
    TASKS = 4, /* the first is main(), which pumps */
    RUNS = 200,
    SLICE_TICKS = 2003,
    STACK_WORDS = 512,
    SLOTS = 64,
    PEND_SWITCH = 1 << 28,
    THUMB_STATE = 1 << 24,
};

static const hp_name names[] = {{HP_NAME_KERNEL, 1, "filter"}, {HP_NAME_COUNTER, 0, "truth"}};

/* A waiting task's stack: what pendsv_handler() pushes, above that what the CPU does. */
typedef struct {
    uint32_t r3_to_r11[9];
    uint32_t exception_return;
    uint32_t r0_to_lr[6];
    uintptr_t pc;
    uint32_t xpsr;
} saved_registers;

static struct {
    hp_lane lane;
    saved_registers *registers;
    volatile bool is_done;
} tasks[TASKS];

static unsigned running;
static hp_lane shared;
static hp_counter timer;

__attribute__((used)) static saved_registers *switch_task(saved_registers *registers) {
    tasks[running].registers = registers;
    do
        running = (running + 1) % TASKS;
    while (tasks[running].is_done);
    hp_lane_use(running == 0 ? NULL : &tasks[running].lane);
    return tasks[running].registers;
}

__attribute__((naked)) void pendsv_handler(void) {
    __asm__("push {r3-r11, lr}\n\t"
            "mov r0, sp\n\t"
            "bl switch_task\n\t"
            "mov sp, r0\n\t"
            "pop {r3-r11, pc}");
}

void systick_handler(void) {
    INTERRUPT_CONTROL = PEND_SWITCH;
}

static uint32_t now(void) {
    return timer.counts_down ? ~*timer.address : *timer.address;
}

static void run_task(void) {
    const unsigned self = running;
    for (uint32_t run = 0; run < RUNS; run++) {
        uint32_t truth[4];
        truth[0] = now();
        hp_kernel_start(1);
        hp_lane_kernel_start(&shared, 1);
        truth[1] = now();
        spin(1 + (run * 211 + self * 977) % 3000);
        truth[2] = now();
        hp_lane_kernel_end(&shared, 1);
        hp_kernel_end(1);
        truth[3] = now();
        for (size_t i = 0; i < 4; i++)
            hp_count(0, truth[i]);
    }
    tasks[self].is_done = true;
    for (;;) {
    }
}

static void add_lane(hp_lane *lane, const char *name) {
    static hp_slot slots[TASKS][SLOTS];
    static size_t used;
    (void)hp_lane_init(lane, &(hp_lane_config){.name = name,
                                               .clock = &board_clock,
                                               .slots = slots[used++],
                                               .slot_count = SLOTS,
                                               .when_full = HP_FULL_BLOCK});
}

static void add_task(unsigned task, const char *name) {
    static _Alignas(8) struct {
        uint32_t room[STACK_WORDS];
        saved_registers first;
    } stacks[TASKS];
    stacks[task].first = (saved_registers){
        .exception_return = 0xFFFFFFF9, /* to a thread, on the main stack pointer */
        .pc = (uintptr_t)run_task & ~(uintptr_t)1,
        .xpsr = THUMB_STATE,
    };
    tasks[task].registers = &stacks[task].first;
    add_lane(&tasks[task].lane, name);
}

int main(void) {
    START(names, HP_FULL_DROP);
    timer = board_counter();
    add_task(1, "task 1");
    add_task(2, "task 2");
    add_task(3, "task 3");
    add_lane(&shared, "shared");
    hp_wait_for_host(&device);
    start_systick(SLICE_TICKS, SYSTICK_INTERRUPTS | SYSTICK_ON_CPU_CLOCK);
    for (unsigned task = 1; task < TASKS; task++)
        while (!tasks[task].is_done)
            (void)hp_pump(&device);
    hp_end(&device);
    return 0;
}
