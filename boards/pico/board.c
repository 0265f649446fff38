/* A Raspberry Pi Pico: two Cortex-M0+ cores, their shared 1 MHz timer, and TinyUSB. */
#include "boards/board.h"

#include <hardware/structs/timer.h>
#include <hardware/watchdog.h>
#include <pico/multicore.h>
#include <tusb.h>
#include <unistd.h>

/* TinyUSB numbers its vendor interfaces in the order of their descriptors. */
enum {
    EVENTS,
    PROBES
};

/* Either core may pump, but TinyUSB is safe only on the one that takes its interrupt. */
static bool owns_usb(void) {
    return get_core_num() == 0;
}

/* Every pump reads, so this keeps the stack running too. */
static size_t read_requests(void *context, uint8_t *bytes, size_t capacity) {
    (void)context;
    if (!owns_usb())
        return 0;
    tud_task();
    return tud_ready() ? tud_vendor_n_read(EVENTS, bytes, capacity) : 0;
}

/* Takes nothing while unplugged, as TinyUSB would throw it away when the cable came back. */
static size_t write_to(uint8_t interface, const uint8_t *bytes, size_t size) {
    if (!owns_usb() || !tud_ready())
        return 0;
    size_t taken = tud_vendor_n_write(interface, bytes, size);
    (void)tud_vendor_n_write_flush(interface);
    return taken;
}

static size_t write_events(void *context, const uint8_t *bytes, size_t size) {
    (void)context;
    return write_to(EVENTS, bytes, size);
}

static size_t write_replies(void *context, const uint8_t *bytes, size_t size) {
    (void)context;
    return write_to(PROBES, bytes, size);
}

/* The SDK calls this when main() returns, and never what atexit() has. Restarting lets the demo be
 * recorded again without touching the board. */
void _exit(int status) {
    (void)status;
    watchdog_reboot(0, 0, 0);
    for (;;)
        tight_loop_contents();
}

hp_transport board_transport(void) {
    (void)tud_init(0);
    return (hp_transport){read_requests, write_events, NULL};
}

hp_transport board_probe_transport(void) {
    return (hp_transport){.write = write_replies};
}

hp_counter board_counter(void) {
    return (hp_counter){
        .address = &timer_hw->timerawl,
        .tick_hz = 1000000,
        .period = HP_PERIOD_32_BITS,
    };
}

static void (*second_core_runs)(unsigned core);

static void enter_second_core(void) {
    second_core_runs(1);
}

void board_start_core(unsigned core, void (*run)(unsigned core)) {
    (void)core;
    second_core_runs = run;
    multicore_launch_core1(enter_second_core);
}

/* Lets the other core have the pump, which this one would otherwise take again at once. */
void board_idle(void) {
    busy_wait_us_32(2);
}
