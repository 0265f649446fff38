#include "boards/demo/queue.h"

#include "boards/demo/names.h"

typedef struct {
    kernel_id kernel;
    kernel_call call;
    uint32_t needs; /* a bit for each task that must finish first */
} task;

/* The scheduler hands a core a task by raising `token`; the core answers by copying it to `done`.
 */
typedef struct {
    int task;
    uint32_t token;
    uint32_t done;
    bool busy;
} mailbox;

static struct {
    hp_device *device;
    hp_lane *lanes;
    hp_envelope envelope;
    mailbox cores[BOARD_CORES];
    task tasks[QUEUE_CAPACITY];
    int count;
    uint32_t first_id; /* of tasks[0] */
    uint32_t started;
    uint32_t finished;
    uint32_t loop;
    unsigned next_core;
} queue;

static uint32_t id_of(int place) {
    return queue.first_id + (uint32_t)place;
}

static void wake(unsigned core) {
    if (BOARD_SLEEPS)
        board_wake(core);
}

void queue_init(hp_device *device, hp_lane *lanes) {
    queue.device = device;
    queue.lanes = lanes;
}

int queue_submit(kernel_id kernel, const kernel_call *call, int after, int also_after) {
    hp_lane *lane = hp_current_lane();
    hp_submit_begin(lane, &queue.envelope);
    int place = queue.count++;
    queue.tasks[place] = (task){kernel, *call, 0};
    hp_task(lane, id_of(place), (const int32_t[]){(int32_t)kernel, HP_NO_KERNEL, HP_NO_KERNEL}, 1,
            0);
    const int earlier[] = {after, also_after};
    for (size_t i = 0; i < 2 && earlier[i] != QUEUE_NO_TASK; i++) {
        queue.tasks[place].needs |= 1U << earlier[i];
        hp_edge(lane, id_of(earlier[i]), id_of(place));
    }
    hp_submit_end(lane, &queue.envelope, id_of(place), id_of(place));
    return place;
}

bool queue_serve(unsigned core) {
    mailbox *box = &queue.cores[core];
    uint32_t token = __atomic_load_n(&box->token, __ATOMIC_ACQUIRE);
    if (token == box->done)
        return false;
    const task *run = &queue.tasks[box->task];
    const kernel_call *call = &run->call;
    uint32_t bytes_read =
        (call->in ? tensor_size(call->in) : 0) + (call->other ? tensor_size(call->other) : 0);

    hp_task_kernel_start((hp_id)run->kernel, id_of(box->task), token);
    hp_shape(call->in ? call->in->shape : call->out->shape, 3);
    hp_work(COUNTER_OPERATIONS, kernel_run(run->kernel, call));
    hp_work(COUNTER_BYTES_READ, bytes_read);
    hp_work(COUNTER_BYTES_WRITTEN, tensor_size(call->out));
    hp_kernel_end((hp_id)run->kernel);

    __atomic_store_n(&box->done, token, __ATOMIC_RELEASE);
    wake(0);
    return true;
}

uint32_t queue_dispatched(unsigned core) {
    return __atomic_load_n(&queue.cores[core].token, __ATOMIC_RELAXED);
}

static int take_ready_task(void) {
    for (int place = 0; place < queue.count; place++) {
        if (!(queue.started >> place & 1) && (queue.tasks[place].needs & ~queue.finished) == 0) {
            queue.started |= 1U << place;
            return place;
        }
    }
    return QUEUE_NO_TASK;
}

/* The cores take turns, so that each gets work. */
static void dispatch(hp_lane *lane) {
    hp_phase phase;
    hp_phase_begin(lane, &phase);
    while (!queue.cores[queue.next_core].busy) {
        mailbox *box = &queue.cores[queue.next_core];
        box->task = take_ready_task();
        if (box->task == QUEUE_NO_TASK) {
            phase.queue_misses++;
            break;
        }
        box->busy = true;
        hp_dispatch(lane, &queue.lanes[queue.next_core], id_of(box->task), box->token + 1);
        __atomic_store_n(&box->token, box->token + 1, __ATOMIC_RELEASE);
        wake(queue.next_core);
        queue.next_core = (queue.next_core + 1) % BOARD_CORES;
        phase.tasks = ++phase.queue_hits;
    }
    phase.loop = queue.loop;
    if (phase.tasks > 0)
        hp_phase_end(lane, &phase, PHASE_DISPATCH);
}

/* Returns how many tasks it found finished. */
static int complete(hp_lane *lane) {
    hp_phase phase;
    hp_phase_begin(lane, &phase);
    for (unsigned core = 0; core < BOARD_CORES; core++) {
        mailbox *box = &queue.cores[core];
        if (!box->busy || __atomic_load_n(&box->done, __ATOMIC_ACQUIRE) != box->token)
            continue;
        box->busy = false;
        queue.finished |= 1U << box->task;
        hp_finish(lane, &queue.lanes[core], box->token);
        phase.tasks++;
    }
    phase.loop = queue.loop;
    if (phase.tasks > 0)
        hp_phase_end(lane, &phase, PHASE_COMPLETE);
    return (int)phase.tasks;
}

void queue_run(void) {
    hp_lane *lane = hp_current_lane();
    hp_count(COUNTER_TASKS_LEFT, queue.count);
    for (int left = queue.count; left > 0; queue.loop++) {
        dispatch(lane);
        (void)queue_serve(0);
        int finished = complete(lane);
        left -= finished;
        if (finished > 0)
            hp_count(COUNTER_TASKS_LEFT, left);
        if (!hp_pump(queue.device) && finished == 0)
            board_idle();
    }
    queue.first_id += (uint32_t)queue.count;
    queue.count = 0;
    queue.started = queue.finished = 0;
}
