/* Runs a kernel for each request, on each core in turn, and then says that it is done. Requests and
 * replies share the link with hilprof, whose two ends skip what is not a frame. */
#include "tests/firmware/served.h"

#include "tests/firmware/start.h"

static const hp_name names[] = {{HP_NAME_KERNEL, 0, "served"}, {HP_NAME_COUNTER, 0, "request"}};

static hp_transport link;
static uint32_t requests;
static uint32_t cores_ready = 1;
static uint32_t served;

static size_t read_and_count_requests(void *context, uint8_t *bytes, size_t capacity) {
    static size_t matched;
    size_t size = link.read(context, bytes, capacity);
    for (size_t i = 0; i < size; i++) {
        matched = bytes[i] == SERVED_REQUEST[matched] ? matched + 1 : bytes[i] == *SERVED_REQUEST;
        if (matched == sizeof SERVED_REQUEST - 1) {
            __atomic_store_n(&requests, requests + 1, __ATOMIC_RELAXED);
            matched = 0;
        }
    }
    return size;
}

static void reply(void) {
    const uint8_t *text = (const uint8_t *)SERVED_REPLY;
    for (size_t sent = 0; sent < sizeof SERVED_REPLY - 1;)
        sent += link.write(link.context, text + sent, sizeof SERVED_REPLY - 1 - sent);
}

/* Runs the next kernel if it is asked for and it is this core's turn. */
static bool serve(unsigned core) {
    uint32_t run = __atomic_load_n(&served, __ATOMIC_ACQUIRE);
    if (run % BOARD_CORES != core || run == __atomic_load_n(&requests, __ATOMIC_RELAXED))
        return false;
    hp_kernel_start(0);
    hp_work(0, run);
    spin(SERVED_TURNS);
    hp_kernel_end(0);
    __atomic_store_n(&served, run + 1, __ATOMIC_RELEASE);
    return true;
}

/* The interrupt is there to wake the core. */
static void on_timer(unsigned core) {
    (void)core;
}

static void run_other_core(unsigned core) {
    hp_clock *clock = start_other_core(core);
    if (BOARD_SLEEPS)
        board_start_timer(1000, on_timer);
    __atomic_store_n(&cores_ready, core + 1, __ATOMIC_RELEASE);
    for (;;) {
        hp_tick(clock);
        if (!serve(core))
            board_idle();
    }
}

int main(void) {
    link = board_transport();
    start_on((hp_transport){read_and_count_requests, link.write, link.context}, names,
             sizeof names / sizeof *names, HP_FULL_BLOCK);
    for (unsigned core = 1; core < BOARD_CORES; core++) {
        board_start_core(core, run_other_core);
        while (__atomic_load_n(&cores_ready, __ATOMIC_ACQUIRE) <= core) {
        }
    }
    hp_wait_for_host(&device);
    for (uint32_t run = 0; run < SERVED_RUNS; run++) {
        while (__atomic_load_n(&served, __ATOMIC_ACQUIRE) == run)
            if (!serve(0))
                (void)hp_pump(&device);
        hp_flush(&device);
        reply();
    }
    hp_end(&device);
    return 0;
}
