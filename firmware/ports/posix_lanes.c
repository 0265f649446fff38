/* A device cannot lose a lane, so one whose thread has exited goes to the next thread of the same
 * name. There are thus about as many as there were threads at once. */
#include "posix_host.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    NAME_BYTES = 101, /* one more than is sent, to see where the last character starts */
    MAX_IDLE_NAMED_LANES = 256,
};

static const char USUAL_NAME[] = "thread";

typedef struct pooled_lane {
    hp_thread thread;
    struct pooled_lane *next;
    uint32_t taken;
    char name[NAME_BYTES + 1];
    hp_slot slots[HP_LANE_SLOTS];
} pooled_lane;

_Thread_local hp_thread *hp_own_thread;

static pthread_mutex_t taking = PTHREAD_MUTEX_INITIALIZER;
static pooled_lane *pool;
static pthread_key_t on_exit_key;
static bool has_key;
static uint32_t taken_count;

static pooled_lane *find_idle(const char *name, size_t *idle_named) {
    for (pooled_lane *at = pool; at; at = at->next) {
        if (HP_ACQUIRE(at->taken))
            continue;
        if (strncmp(at->name, name, NAME_BYTES) == 0)
            return at;
        *idle_named += strcmp(at->name, USUAL_NAME) != 0;
    }
    return NULL;
}

/* Its pages cost nothing until the thread has marked enough to reach them. */
static pooled_lane *add(const char *name) {
    pooled_lane *added =
        mmap(NULL, sizeof *added, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (added == MAP_FAILED)
        return NULL;
    (void)snprintf(added->name, sizeof added->name, "%s", name);
    const hp_lane_config config = {
        .name = added->name,
        .clock = &hp_run_clock,
        .slots = added->slots,
        .slot_count = HP_LANE_SLOTS,
        .when_full = HP_FULL_BLOCK,
        .kind = "thread",
    };
    if (!hp_lane_init(&added->thread.lane, &config)) {
        munmap(added, sizeof *added);
        return NULL;
    }
    added->thread.lane.wait = hp_run_wait;
    added->next = pool;
    pool = added;
    return added;
}

static pooled_lane *find_or_add(const char *name) {
    static uint32_t warned;
    size_t idle_named = 0;
    pooled_lane *found = find_idle(name, &idle_named);
    if (!found && idle_named >= MAX_IDLE_NAMED_LANES && strcmp(name, USUAL_NAME) != 0) {
        if (hp_port_claim(&warned))
            hp_run_warn("threads with %d different names have come and gone, so those with new "
                        "names are called \"%s\"",
                        MAX_IDLE_NAMED_LANES, USUAL_NAME);
        name = USUAL_NAME;
        found = find_idle(name, &idle_named);
    }
    if (!found)
        return add(name);
    /* As after a pause, what the last thread left open must not be paired with this one's ends. */
    __atomic_add_fetch(&found->thread.lane.pauses, 1, __ATOMIC_RELEASE);
    hp_lane_close(&found->thread.lane);
    found->thread.depth = 0;
    return found;
}

hp_thread *hp_lanes_take(const char *name) {
    static uint32_t warned;
    int callers_errno = errno;
    if (!name)
        name = syscall(SYS_gettid) == getpid() ? "main" : USUAL_NAME;
    pthread_mutex_lock(&taking);
    pooled_lane *found = find_or_add(name);
    if (found)
        HP_POKE(found->taken, 1);
    pthread_mutex_unlock(&taking);

    if (found) {
        __atomic_add_fetch(&taken_count, 1, __ATOMIC_RELAXED);
        hp_own_thread = &found->thread;
        hp_lane_use(&found->thread.lane);
        if (HP_ACQUIRE(has_key))
            (void)pthread_setspecific(on_exit_key, found);
    } else if (hp_port_claim(&warned)) {
        hp_run_warn("there is no room for another lane, so a thread is not recorded");
    }
    errno = callers_errno;
    return hp_own_thread;
}

void hp_lanes_forget(void) {
    hp_own_thread = NULL;
    hp_lane_use(NULL);
}

static void give_back(void *argument) {
    pooled_lane *lane = argument;
    hp_lanes_forget();
    HP_RELEASE(lane->taken, 0);
    __atomic_sub_fetch(&taken_count, 1, __ATOMIC_RELAXED);
}

bool hp_lanes_are_idle(void) {
    return HP_PEEK(taken_count) == 0;
}

static void adopt(void) {
    if (!hp_own_thread && HP_ACQUIRE(hp_run_state_now) == HP_RUN_RECORDING)
        (void)hp_lanes_take(NULL);
}

bool hp_lanes_start(void) {
    has_key = pthread_key_create(&on_exit_key, give_back) == 0;
    HP_RELEASE(hp_port_adopt, adopt);
    return has_key;
}

void hp_lanes_stop(void) {
    if (__atomic_exchange_n(&has_key, false, __ATOMIC_ACQ_REL))
        (void)pthread_key_delete(on_exit_key);
}
