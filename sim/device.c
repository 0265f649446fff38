/* The device runs until the host has a reason to act: its timeout, a frame that it may answer, or
 * a lump of events. So probes take exactly the cable's delay. A lump needs no answer, so the device
 * runs on while the host stores it. They meet only where the device yields, which keeps the outcome
 * free of how the two threads are scheduled. */
#include "sim/device.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "host/wire/wire.pb.h"
#include "sim/coroutine.h"

enum {
    LANE_SLOTS = 2048,
    LANE_TEXT_BYTES = 32,
    LUMP_BYTES = 256 * 1024,
    BUSY_PUMPS_PER_S = 20000,
    QUIET_PUMPS_PER_S = 1000,
    LAST_WORDS_PER_S = 50, /* a device that dies still answers probes for a moment */
    IDLE_S = 10,
};

typedef struct {
    char name[LANE_TEXT_BYTES];
    char kind[LANE_TEXT_BYTES];
    hp_slot slots[LANE_SLOTS];
} lane_storage;

struct hp_virtual {
    hp_virtual_config config;
    hp_engine *engine;
    double ns_per_tick;
    hp_device firmware;
    hp_clock clock;
    HP_VEC(lane_storage *) lanes;
    hp_coroutine coroutine;
    hp_cable to_host;
    hp_cable to_device;

    int64_t deadline_ns; /* of the host's read */
    int64_t news_ns;     /* when a frame arrives that the host may answer, or INT64_MAX */
    int64_t last_news_ns;
    uint64_t boot_readings;
    bool booted;
    bool ending;
    bool out_of_memory;

    /* The host's own. */
    int64_t host_ns;
    HP_VEC(uint8_t) inbox;
    size_t inbox_taken;
};

/* Both round up, so that nothing is seen before it was sent. */

static int64_t device_ns(const hp_virtual *self) {
    return (int64_t)ceil((double)self->engine->now * self->ns_per_tick);
}

static uint64_t ticks_at(const hp_virtual *self, int64_t host_ns) {
    return (uint64_t)ceil((double)host_ns / self->ns_per_tick);
}

static int64_t earlier(int64_t a_ns, int64_t b_ns) {
    return a_ns < b_ns ? a_ns : b_ns;
}

static int64_t hosts_turn_ns(const hp_virtual *self) {
    return earlier(self->deadline_ns, self->news_ns);
}

static void interrupt_by(hp_virtual *self, int64_t host_ns) {
    hp_engine *engine = self->engine;
    if (host_ns == INT64_MAX)
        return;
    uint64_t ticks = ticks_at(self, host_ns);
    ticks = ticks > engine->now ? ticks : engine->now + 1;
    if (ticks < engine->interrupt_at)
        engine->interrupt_at = ticks;
}

static void let_host_act(hp_virtual *self) {
    if (device_ns(self) >= hosts_turn_ns(self) || hp_cable_backlog(&self->to_host) >= LUMP_BYTES)
        hp_coroutine_yield(&self->coroutine);
}

static void plan_interrupt(hp_virtual *self, uint64_t per_s) {
    self->engine->interrupt_at = self->engine->now + self->config.tick_hz / per_s + 1;
    interrupt_by(self, earlier(hosts_turn_ns(self), hp_cable_next_ns(&self->to_device)));
}

static bool pump(hp_virtual *self) {
    bool moved = false;
    while (hp_pump(&self->firmware))
        moved = true;
    return moved;
}

static void interrupt(void *context) {
    hp_virtual *self = context;
    bool moved = pump(self);
    let_host_act(self);
    if (hp_cable_next_ns(&self->to_device) <= device_ns(self))
        pump(self);
    plan_interrupt(self, moved ? BUSY_PUMPS_PER_S : QUIET_PUMPS_PER_S);
}

/* hp_end() pumps for itself and waits by the clock, so there it is each read that lets time pass.
 */
static void pass_time(hp_virtual *self) {
    hp_engine *engine = self->engine;
    if (!engine->stopped)
        let_host_act(self);
    if (engine->stopped) {
        engine->now += self->config.tick_hz;
    } else if (hp_cable_next_ns(&self->to_device) > device_ns(self)) {
        plan_interrupt(self, BUSY_PUMPS_PER_S);
        engine->now = engine->interrupt_at;
    }
}

static uint64_t read_counter(void *context) {
    hp_virtual *self = context;
    /* The firmware starts by checking that its counter moves. */
    return self->booted ? self->engine->now : self->boot_readings++ % 2;
}

static size_t read_from_host(void *context, uint8_t *bytes, size_t capacity) {
    hp_virtual *self = context;
    if (self->ending)
        pass_time(self);
    if (hp_cable_backlog(&self->to_device) == 0)
        return 0;
    return hp_cable_receive(&self->to_device, bytes, capacity, device_ns(self));
}

/* As all is taken at once, each call brings one whole frame. */
static size_t write_to_host(void *context, const uint8_t *frame, size_t size) {
    hp_virtual *self = context;
    self->out_of_memory |= !hp_cable_send(&self->to_host, frame, size, device_ns(self));
    if (frame[1] != hp_wire_Kind_KIND_BATCH) {
        self->last_news_ns = self->to_host.last_arrival_ns;
        self->news_ns = earlier(self->news_ns, self->last_news_ns);
        interrupt_by(self, self->news_ns);
    }
    return size;
}

static void run(void *context) {
    hp_virtual *self = context;
    hp_engine *engine = self->engine;
    while (!hp_attached(&self->firmware))
        if (!hp_engine_run_until(engine, engine->interrupt_at + 1))
            return;
    bool survived = self->config.program(self->config.context);
    hp_engine_clear(engine);
    hp_flush(&self->firmware);
    if (!survived) {
        hp_engine_run_until(engine, engine->now + self->config.tick_hz / LAST_WORDS_PER_S);
        return;
    }
    self->ending = true;
    hp_end(&self->firmware);
    self->ending = false;
    /* As a board's idle loop would, for a host that still lacks part of the description. */
    plan_interrupt(self, QUIET_PUMPS_PER_S);
    hp_engine_run_until(engine, engine->now + self->config.tick_hz * IDLE_S);
}

hp_virtual *hp_virtual_create(const hp_virtual_config *config, hp_error *error) {
    hp_virtual *self = calloc(1, sizeof *self);
    if (!self) {
        (void)hp_fail_memory(error);
        return NULL;
    }
    self->config = *config;
    self->ns_per_tick = 1e9 / (double)config->tick_hz / (1 + config->link.drift_ppm / 1e6);
    self->news_ns = INT64_MAX;
    self->coroutine = (hp_coroutine){.run = run, .context = self};

    hp_random seeds = {config->link.seed};
    self->to_host = (hp_cable){.faults = config->link.faults, .random = {hp_random_next(&seeds)}};
    self->to_device = (hp_cable){.faults = config->link.faults, .random = {hp_random_next(&seeds)}};

    self->engine = config->engine;
    self->engine->interrupt = interrupt;
    self->engine->context = self;
    hp_engine_clear(self->engine);

    hp_device_init(&self->firmware, &(hp_config){
                                        .name = config->name,
                                        .names = config->names,
                                        .name_count = config->name_count,
                                        .transport = {read_from_host, write_to_host, self},
                                    });
    hp_clock_init(&self->clock, &self->firmware,
                  &(hp_counter){.read = read_counter, .context = self, .tick_hz = config->tick_hz});
    self->booted = true;
    return self;
}

void hp_virtual_free(hp_virtual *device) {
    if (!device)
        return;
    hp_error never;
    hp_virtual_pause(device);
    device->engine->stopped = true;
    while (device->coroutine.started && !device->coroutine.finished) {
        hp_coroutine_resume(&device->coroutine, &never);
        hp_virtual_pause(device);
    }
    hp_vec_free(&device->inbox);
    for (size_t i = 0; i < device->lanes.count; i++)
        free(device->lanes.items[i]);
    hp_vec_free(&device->lanes);
    hp_cable_free(&device->to_host);
    hp_cable_free(&device->to_device);
    free(device);
}

bool hp_virtual_add_lane(hp_virtual *device, hp_lane *lane, const char *name, const char *kind,
                         const hp_lane *owner, hp_error *error) {
    lane_storage *storage = malloc(sizeof *storage);
    if (!storage || !hp_vec_push(&device->lanes, storage)) {
        free(storage);
        return hp_fail_memory(error);
    }
    (void)snprintf(storage->name, sizeof storage->name, "%s", name);
    (void)snprintf(storage->kind, sizeof storage->kind, "%s", kind);
    const hp_lane_config config = {
        .name = storage->name,
        .clock = &device->clock,
        .slots = storage->slots,
        .slot_count = LANE_SLOTS,
        .when_full = HP_FULL_BLOCK,
        .kind = storage->kind,
        .owner = owner,
    };
    return hp_lane_init(lane, &config) || hp_fail(error, "too many lanes");
}

int64_t hp_virtual_now_ns(const hp_virtual *device) {
    return device->host_ns;
}

void hp_virtual_pause(hp_virtual *device) {
    hp_coroutine_wait(&device->coroutine);
}

/* Moves the host's time on as far as the device's allows, and collects what has arrived by then. */
static bool catch_up(hp_virtual *self, hp_error *error) {
    bool finished = self->coroutine.finished;
    int64_t turn_ns = hosts_turn_ns(self);
    int64_t time_ns =
        earlier(finished ? hp_cable_next_ns(&self->to_host) : device_ns(self), turn_ns);
    if (time_ns > self->host_ns)
        self->host_ns = time_ns;
    if (self->host_ns >= self->news_ns)
        self->news_ns = self->last_news_ns > self->host_ns ? self->last_news_ns : INT64_MAX;

    if (self->out_of_memory || !hp_vec_reserve(&self->inbox, hp_cable_backlog(&self->to_host)))
        return hp_fail_memory(error);
    self->inbox_taken = 0;
    self->inbox.count =
        hp_cable_receive(&self->to_host, self->inbox.items, self->inbox.capacity, self->host_ns);
    return finished || self->host_ns >= turn_ns || hp_coroutine_resume(&self->coroutine, error);
}

bool hp_virtual_read(hp_virtual *device, uint8_t *bytes, size_t capacity, size_t *size,
                     int64_t timeout_ns, hp_error *error) {
    int64_t deadline_ns = device->host_ns + timeout_ns;
    *size = 0;
    while (device->inbox_taken == device->inbox.count) {
        hp_virtual_pause(device);
        if (device->host_ns >= deadline_ns || hp_virtual_is_gone(device))
            return true;
        device->deadline_ns = deadline_ns;
        if (!catch_up(device, error))
            return false;
    }
    size_t left = device->inbox.count - device->inbox_taken;
    *size = left < capacity ? left : capacity;
    memcpy(bytes, device->inbox.items + device->inbox_taken, *size);
    device->inbox_taken += *size;
    return true;
}

void hp_virtual_write(hp_virtual *device, const uint8_t *frame, size_t size) {
    hp_virtual_pause(device);
    device->out_of_memory |= !hp_cable_send(&device->to_device, frame, size, device->host_ns);
}

bool hp_virtual_is_gone(const hp_virtual *device) {
    return !device->coroutine.running && device->coroutine.finished &&
           hp_cable_backlog(&device->to_host) == 0 && device->inbox_taken == device->inbox.count;
}
