/* The demo that every board runs: it waits for the host, classifies 30 images of three sizes on all
 * cores, and ends the run. */
#include "boards/demo/names.h"
#include "boards/demo/network.h"
#include "boards/demo/queue.h"

enum {
    INFERENCES = 30,
    TIMER_HZ = 1000,
};

static const hp_name names[] = {
    {HP_NAME_KERNEL, KERNEL_CAPTURE, "capture"},
    {HP_NAME_KERNEL, KERNEL_NORMALIZE, "normalize"},
    {HP_NAME_KERNEL, KERNEL_CONV, "conv3x3"},
    {HP_NAME_KERNEL, KERNEL_DEPTHWISE, "depthwise3x3"},
    {HP_NAME_KERNEL, KERNEL_POINTWISE, "pointwise"},
    {HP_NAME_KERNEL, KERNEL_RELU, "relu"},
    {HP_NAME_KERNEL, KERNEL_MAX_POOL, "max_pool"},
    {HP_NAME_KERNEL, KERNEL_ADD, "add"},
    {HP_NAME_KERNEL, KERNEL_SCALE, "batch_norm"},
    {HP_NAME_KERNEL, KERNEL_AVERAGE_POOL, "average_pool"},
    {HP_NAME_KERNEL, KERNEL_DENSE, "dense"},
    {HP_NAME_KERNEL, KERNEL_SOFTMAX, "softmax"},
    {HP_NAME_KERNEL, KERNEL_ARGMAX, "argmax"},
    {HP_NAME_ZONE, ZONE_INFERENCE, "inference"},
    {HP_NAME_ZONE, ZONE_BUILD_GRAPH, "build graph"},
    {HP_NAME_ZONE, ZONE_RUN_GRAPH, "run graph"},
    {HP_NAME_ZONE, ZONE_TIMER, "timer interrupt"},
    {HP_NAME_INSTANT, INSTANT_RESULT, "result"},
    {HP_NAME_COUNTER, COUNTER_OPERATIONS, "operations"},
    {HP_NAME_COUNTER, COUNTER_BYTES_READ, "bytes_read"},
    {HP_NAME_COUNTER, COUNTER_BYTES_WRITTEN, "bytes_written"},
    {HP_NAME_COUNTER, COUNTER_TASKS_LEFT, "tasks_left"},
    {HP_NAME_COUNTER, COUNTER_CLASS, "class"},
    {HP_NAME_COUNTER, COUNTER_SCORE, "score"},
    {HP_NAME_COUNTER, COUNTER_DISPATCHED, "dispatched"},
    {HP_NAME_PHASE, PHASE_DISPATCH, "dispatch"},
    {HP_NAME_PHASE, PHASE_COMPLETE, "complete"},
};

static hp_device device;
static hp_clock clocks[BOARD_CORES];
static hp_lane lanes[BOARD_CORES];
static hp_clock *clock_of[BOARD_CORES];
static uint32_t reported[BOARD_CORES];
static unsigned cores_ready;

/* Reports how many kernels the core has been given. A handler cannot wait for room in a ring, so it
 * marks only when there is news: then no stall of the link can make it overflow. */
static void on_timer(unsigned core) {
    hp_tick(clock_of[core]);
    uint32_t dispatched = queue_dispatched(core);
    if (dispatched == reported[core])
        return;
    hp_zone_begin(ZONE_TIMER);
    hp_count(COUNTER_DISPATCHED, dispatched);
    hp_zone_end(ZONE_TIMER);
    __atomic_store_n(&reported[core], dispatched, __ATOMIC_RELEASE);
}

/* Otherwise the run could end in the middle of a handler's zone. */
static void wait_for_reports(void) {
    for (unsigned core = 0; core < BOARD_CORES; core++)
        while (__atomic_load_n(&reported[core], __ATOMIC_ACQUIRE) != queue_dispatched(core))
            board_idle();
}

/* Runs on each core in turn. Cores share the first clock unless each has its own counter. */
static void set_up_core(unsigned core) {
    static const char *const lane_names[] = {"core 0", "core 1", "core 2", "core 3"};
    static hp_slot slots[BOARD_CORES][BOARD_SLOTS];
    hp_counter counter = board_counter();
    hp_clock *clock = &clocks[counter.per_core ? core : 0];
    if (core == 0 || counter.per_core)
        (void)hp_clock_init(clock, &device, &counter);
    (void)hp_lane_init(&lanes[core], &(hp_lane_config){
                                         .name = lane_names[core],
                                         .clock = clock,
                                         .slots = slots[core],
                                         .slot_count = BOARD_SLOTS,
                                         .when_full = HP_FULL_BLOCK,
                                         .owner = &lanes[0],
                                     });
    hp_lane_use(&lanes[core]);
    clock_of[core] = clock;
    if (BOARD_SLEEPS)
        board_start_timer(TIMER_HZ, on_timer);
    __atomic_store_n(&cores_ready, core + 1, __ATOMIC_RELEASE);
}

static void work(unsigned core) {
    set_up_core(core);
    for (;;) {
        hp_tick(clock_of[core]);
        if (!queue_serve(core))
            board_idle();
    }
}

static void infer(uint32_t image) {
    hp_zone_begin(ZONE_INFERENCE);
    hp_zone_begin(ZONE_BUILD_GRAPH);
    const tensor *result = network_submit(NETWORK_MAX_SIDE - 4 * (image % 3), image * 7919 + 1);
    hp_zone_end(ZONE_BUILD_GRAPH);

    hp_zone_begin(ZONE_RUN_GRAPH);
    queue_run();
    hp_zone_end(ZONE_RUN_GRAPH);

    hp_instant(INSTANT_RESULT);
    hp_count(COUNTER_CLASS, result->values[0]);
    hp_count(COUNTER_SCORE, result->values[1]);
    hp_zone_end(ZONE_INFERENCE);
}

int main(void) {
    hp_config config = {
        .name = BOARD_NAME,
        .names = names,
        .name_count = sizeof names / sizeof *names,
        .transport = board_transport(),
        .idle = board_idle,
    };
#if BOARD_HAS_PROBE_CHANNEL
    config.probe_transport = board_probe_transport();
#endif
    hp_device_init(&device, &config);
    network_init();
    queue_init(&device, lanes);
    set_up_core(0);
    for (unsigned core = 1; core < BOARD_CORES; core++) {
        board_start_core(core, work);
        while (__atomic_load_n(&cores_ready, __ATOMIC_ACQUIRE) <= core)
            board_idle();
    }

    hp_wait_for_host(&device);
    for (uint32_t image = 0; image < INFERENCES; image++)
        infer(image);
    if (BOARD_SLEEPS)
        wait_for_reports();
    hp_end(&device);
    return 0;
}
