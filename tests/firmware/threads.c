/* Threads that mark as fast as they can into small rings, each of which pumps now and then. Lanes
 * "blocking" lose nothing; lanes "dropping" may. */
#include <pthread.h>

#include "tests/firmware/start.h"

enum {
    THREADS = 4,
    RUNS = 20000,
    SLOTS = 64,
};

static const hp_name names[] = {
    {HP_NAME_KERNEL, 0, "blocking"},
    {HP_NAME_KERNEL, 1, "dropping"},
    {HP_NAME_COUNTER, 0, "run"},
};

static hp_lane lanes[THREADS];

static void *mark(void *argument) {
    hp_lane *lane = argument;
    hp_id kernel = (hp_id)((lane - lanes) % 2);
    hp_lane_use(lane);
    for (uint32_t run = 0; run < RUNS; run++) {
        hp_kernel_start(kernel);
        hp_work(0, run);
        hp_kernel_end(kernel);
        if (run % 50 == 0)
            (void)hp_pump(&device);
    }
    return NULL;
}

int main(void) {
    static hp_slot slots[THREADS][SLOTS];
    pthread_t threads[THREADS];
    START(names, HP_FULL_DROP);
    hp_wait_for_host(&device);
    for (size_t i = 0; i < THREADS; i++) {
        hp_lane_config config = {
            .name = names[i % 2].text,
            .clock = &board_clock,
            .slots = slots[i],
            .slot_count = SLOTS,
            .when_full = i % 2 ? HP_FULL_DROP : HP_FULL_BLOCK,
        };
        if (!hp_lane_init(&lanes[i], &config) || pthread_create(&threads[i], NULL, mark, &lanes[i]))
            return 1;
    }
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    hp_end(&device);
    return 0;
}
