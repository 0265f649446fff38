/* A small task queue, marked at every level. Core 0 submits and schedules, and every core runs
 * kernels. */
#ifndef DEMO_QUEUE_H
#define DEMO_QUEUE_H

#include "boards/board.h"
#include "boards/demo/kernels.h"

enum {
    QUEUE_CAPACITY = 20,
    QUEUE_NO_TASK = -1,
};

/* `lanes` has one lane for each core. */
void queue_init(hp_device *device, hp_lane *lanes);

/* Adds a task that waits for up to two earlier ones. Returns its place in the queue. */
int queue_submit(kernel_id kernel, const kernel_call *call, int after, int also_after);

/* Runs every submitted task, and empties the queue. */
void queue_run(void);

/* For a core other than 0: runs the kernel that it was handed, if any, and says whether it did. */
bool queue_serve(unsigned core);

/* How many kernel runs the core has been handed so far. */
uint32_t queue_dispatched(unsigned core);

#endif
