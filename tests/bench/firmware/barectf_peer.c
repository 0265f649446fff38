/* barectf, with the interrupt lock that it leaves to its user. Its packet never fills. */
#include <barectf.h>

#include "firmware/ports/port.h"
#include "tests/bench/firmware/tracer.h"

static struct barectf_default_ctx context;
static uint8_t packet[16384];

static uint32_t read_clock(void *data) {
    (void)data;
    return bench_clock;
}

static int is_backend_full(void *data) {
    (void)data;
    return 0;
}

static void open_packet(void *data) {
    barectf_default_open_packet(data);
}

static void close_packet(void *data) {
    size_t size = ((struct barectf_ctx *)data)->at / 8;
    barectf_default_close_packet(data);
    drive_output(packet, size);
}

void tracer_init(void) {
    const struct barectf_platform_callbacks callbacks = {read_clock, is_backend_full, open_packet,
                                                         close_packet};
    barectf_init(&context, packet, sizeof packet, callbacks, &context);
    open_packet(&context);
}

void tracer_start(uint16_t id) {
    hp_port_state state = hp_port_mask();
    barectf_default_trace_start(&context, id);
    hp_port_unmask(state);
}

void tracer_end(uint16_t id) {
    hp_port_state state = hp_port_mask();
    barectf_default_trace_end(&context, id);
    hp_port_unmask(state);
}

void tracer_drain(void) {
    close_packet(&context);
    open_packet(&context);
}

void tracer_switch_off(void) {
    barectf_enable_tracing(&context, 0);
}
