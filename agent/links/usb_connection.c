#include "agent/links/usb_connection.h"

#include <libusb.h>
#include <string.h>

#include "host/clock/now.h"

enum {
    EVENT_TRANSFERS = 32,
    EVENT_BYTES = 16384,
    PROBE_TRANSFERS = 4,
    PROBE_BYTES = 1024, /* the largest bulk packet */
    REQUEST_TRANSFERS = 8,
    REQUEST_BYTES = 64,
};

static const int64_t HELD_NS = 100 * HP_NS_PER_MS;
static const int64_t FAREWELL_NS = 200 * HP_NS_PER_MS;
static const int64_t CANCEL_NS = 2 * HP_NS_PER_S;

typedef struct {
    struct libusb_transfer *transfer;
    hp_usb_connection *connection;
    bool in_flight;
    int taken; /* of the bytes that it brought */
} slot;

/* An endpoint's transfers. They end in the order of their submission, which goes round. */
typedef struct {
    slot slots[EVENT_TRANSFERS];
    size_t count;
    size_t next;
    int64_t moved_ns; /* when the oldest became the oldest */
} queue;

struct hp_usb_connection {
    libusb_context *context;
    libusb_device_handle *handle;
    queue events;
    queue probes;
    queue requests;
    const char *failure; /* the first */
    uint8_t halted;      /* an endpoint, or 0 */
    bool stopped;
};

static const char UNPLUGGED[] = "the device was unplugged or reset";

static void note_failure(hp_usb_connection *self, const char *failure) {
    self->failure = self->failure ? self->failure : failure;
}

static void LIBUSB_CALL note_end(struct libusb_transfer *transfer) {
    slot *ended = transfer->user_data;
    ended->in_flight = false;
    switch (transfer->status) {
    case LIBUSB_TRANSFER_COMPLETED:
    case LIBUSB_TRANSFER_CANCELLED:
        break;
    case LIBUSB_TRANSFER_STALL:
        ended->connection->halted = transfer->endpoint;
        note_failure(ended->connection, "the device halted an endpoint");
        break;
    case LIBUSB_TRANSFER_OVERFLOW:
        note_failure(ended->connection, "the device sent a packet larger than it declares");
        break;
    default:
        /* Until the hub reports it, an unplug looks like any error on the wire. */
        note_failure(ended->connection, UNPLUGGED);
    }
}

/* Submits the oldest transfer again, as the newest. After a failure it only empties it. */
static void submit_next(hp_usb_connection *self, queue *endpoint) {
    slot *next = &endpoint->slots[endpoint->next];
    endpoint->next = (endpoint->next + 1) % endpoint->count;
    endpoint->moved_ns = hp_now_ns(CLOCK_MONOTONIC);
    next->taken = next->transfer->actual_length = 0;
    if (self->failure)
        return;
    int status = libusb_submit_transfer(next->transfer);
    next->in_flight = status == 0;
    if (status != 0)
        note_failure(self, status == LIBUSB_ERROR_NO_DEVICE ? UNPLUGGED : libusb_strerror(status));
}

/* Waits for transfers to end, and returns as soon as any has, or a signal has come. */
static void collect(hp_usb_connection *self, int64_t timeout_ns) {
    int64_t timeout_us = timeout_ns > 0 ? (timeout_ns + 999) / 1000 : 0;
    struct timeval timeout = {timeout_us / 1000000, timeout_us % 1000000};
    int status = libusb_handle_events_timeout(self->context, &timeout);
    if (status != 0 && status != LIBUSB_ERROR_INTERRUPTED)
        note_failure(self, libusb_strerror(status));
}

static void wait_for_all(hp_usb_connection *self, const queue *endpoint, int64_t timeout_ns) {
    int64_t deadline_ns = hp_now_ns(CLOCK_MONOTONIC) + timeout_ns;
    for (size_t i = 0; i < endpoint->count; i++)
        while (endpoint->slots[i].in_flight && hp_now_ns(CLOCK_MONOTONIC) < deadline_ns)
            collect(self, deadline_ns - hp_now_ns(CLOCK_MONOTONIC));
}

/* Newest first, or the rest of the stream would move on into transfers about to be cancelled. */
static void cancel_all(hp_usb_connection *self, const queue *endpoint) {
    for (size_t age = endpoint->count; age > 0; age--) {
        const slot *each = &endpoint->slots[(endpoint->next + age - 1) % endpoint->count];
        if (each->in_flight)
            (void)libusb_cancel_transfer(each->transfer);
    }
    wait_for_all(self, endpoint, CANCEL_NS);
}

static void stop(hp_usb_connection *self) {
    if (self->stopped)
        return;
    self->stopped = true;
    cancel_all(self, &self->events);
    cancel_all(self, &self->probes);
    cancel_all(self, &self->requests);
}

/* Copies from the oldest transfer that has bytes, whatever its status. */
static size_t take(hp_usb_connection *self, queue *endpoint, uint8_t *bytes, size_t capacity) {
    size_t size = 0;
    for (size_t i = 0; i < endpoint->count && size == 0; i++) {
        slot *oldest = &endpoint->slots[endpoint->next];
        if (oldest->in_flight)
            break;
        size_t left = (size_t)(oldest->transfer->actual_length - oldest->taken);
        size = left < capacity ? left : capacity;
        memcpy(bytes, oldest->transfer->buffer + oldest->taken, size);
        oldest->taken += (int)size;
        if (size == left)
            submit_next(self, endpoint);
    }
    return size;
}

static bool has_ended_one(const queue *endpoint) {
    return endpoint->count > 0 && !endpoint->slots[endpoint->next].in_flight;
}

/* Only a short packet ends a transfer early, and many USB stacks send none after a full one.
 * Cancelling the transfer brings what it holds. */
static void fetch_held_bytes(queue *endpoint) {
    if (has_ended_one(endpoint) || hp_now_ns(CLOCK_MONOTONIC) - endpoint->moved_ns < HELD_NS)
        return;
    endpoint->moved_ns = hp_now_ns(CLOCK_MONOTONIC);
    (void)libusb_cancel_transfer(endpoint->slots[endpoint->next].transfer);
}

hp_link_status hp_usb_read(hp_usb_connection *self, uint8_t *bytes, size_t capacity, size_t *size,
                           int64_t timeout_ns, hp_error *error) {
    /* Even with events at hand, look whether a reply has come since. */
    if (!self->failure && !has_ended_one(&self->probes))
        collect(self, has_ended_one(&self->events) ? 0 : timeout_ns);
    if (self->failure)
        stop(self);
    if ((*size = take(self, &self->probes, bytes, capacity)) > 0)
        return HP_LINK_PROBE_DATA;
    if ((*size = take(self, &self->events, bytes, capacity)) > 0)
        return HP_LINK_DATA;
    if (self->stopped) {
        (void)hp_fail_link(error, "%s", self->failure);
        return HP_LINK_FAILED;
    }
    fetch_held_bytes(&self->events);
    return HP_LINK_TIMEOUT;
}

void hp_usb_write(hp_usb_connection *self, const uint8_t *bytes, size_t size) {
    slot *oldest = &self->requests.slots[self->requests.next];
    if (oldest->in_flight || size > REQUEST_BYTES)
        return;
    memcpy(oldest->transfer->buffer, bytes, size);
    oldest->transfer->length = (int)size;
    submit_next(self, &self->requests);
}

static bool fail_opening(int status, const hp_usb_device *device, hp_error *error) {
    if (status == LIBUSB_ERROR_ACCESS)
        return hp_fail_link(error,
                            "permission denied; install the udev rule (hilprof boards --udev)");
    if (status == LIBUSB_ERROR_NO_DEVICE)
        return hp_fail_link(error,
                            "%s is not there; if the device is still plugged in and this is a "
                            "container, give it /dev/bus/usb",
                            device->node);
    return hp_fail_link(error, "cannot open %s: %s", device->node, libusb_strerror(status));
}

static bool claim(hp_usb_connection *self, const hp_usb_interface *interface, hp_error *error) {
    int status = interface->in ? libusb_claim_interface(self->handle, interface->number) : 0;
    if (status == 0)
        return true;
    if (status != LIBUSB_ERROR_BUSY)
        return hp_fail_link(error, "cannot claim interface %u: %s", interface->number,
                            libusb_strerror(status));
    if (libusb_kernel_driver_active(self->handle, interface->number) == 1)
        return hp_fail_link(error, "the interface is busy; unbind the kernel driver that has it");
    return hp_fail_link(error, "the interface is busy; stop the recorder or program that has it");
}

static bool fill(hp_usb_connection *self, queue *endpoint, uint8_t address, size_t count, int size,
                 hp_error *error) {
    while (address && endpoint->count < count) {
        struct libusb_transfer *transfer = libusb_alloc_transfer(0);
        if (!transfer)
            return hp_fail_memory(error);
        slot *added = &endpoint->slots[endpoint->count++];
        *added = (slot){.transfer = transfer, .connection = self};
        libusb_fill_bulk_transfer(transfer, self->handle, address, calloc(1, (size_t)size), size,
                                  note_end, added, 0);
        transfer->flags = LIBUSB_TRANSFER_FREE_BUFFER;
        if (!(address & LIBUSB_ENDPOINT_IN))
            transfer->flags |= LIBUSB_TRANSFER_ADD_ZERO_PACKET;
        if (!transfer->buffer)
            return hp_fail_memory(error);
    }
    for (size_t i = 0; i < count && (address & LIBUSB_ENDPOINT_IN); i++)
        submit_next(self, endpoint);
    return !self->failure || hp_fail_link(error, "%s", self->failure);
}

hp_usb_connection *hp_usb_connect(const hp_usb_scan *scan, const hp_usb_device *device,
                                  hp_error *error) {
    hp_usb_connection *self = calloc(1, sizeof *self);
    if (!self) {
        (void)hp_fail_memory(error);
        return NULL;
    }
    self->context = scan->context;
    int status = libusb_open(device->found, &self->handle);
    if ((status == 0 || fail_opening(status, device, error)) &&
        claim(self, &device->events, error) && claim(self, &device->probes, error) &&
        fill(self, &self->requests, device->events.out, REQUEST_TRANSFERS, REQUEST_BYTES, error) &&
        fill(self, &self->probes, device->probes.in, PROBE_TRANSFERS, PROBE_BYTES, error) &&
        fill(self, &self->events, device->events.in, EVENT_TRANSFERS, EVENT_BYTES, error))
        return self;
    hp_usb_disconnect(self);
    return NULL;
}

static void free_transfers(const queue *endpoint) {
    for (size_t i = 0; i < endpoint->count; i++)
        libusb_free_transfer(endpoint->slots[i].transfer);
}

void hp_usb_disconnect(hp_usb_connection *self) {
    if (!self)
        return;
    wait_for_all(self, &self->requests, FAREWELL_NS);
    stop(self);
    if (self->halted)
        (void)libusb_clear_halt(self->handle, self->halted);
    /* This releases the interfaces too. */
    libusb_close(self->handle);
    free_transfers(&self->events);
    free_transfers(&self->probes);
    free_transfers(&self->requests);
    free(self);
}
