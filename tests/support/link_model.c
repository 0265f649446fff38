#include "tests/support/link_model.h"

#include <math.h>

#define LONGEST_STALL_US 250e3

const link_model link_usb_full_speed = {
    "USB full speed", {35, 15, 1000, 0, 0}, {65, 25, 1000, 0.4, 2500}, 1000, 0.05, 1000};
const link_model link_usb_high_speed = {
    "USB high speed", {25, 5, 125, 0, 0}, {53, 10, 125, 0.3, 500}, 125, 0.05, 400};
const link_model link_uart_16_ms = {
    "UART, 16 ms timer", {45, 15, 1000, 0, 0}, {600, 25, 16000, 0.3, 18000}, 1000, 0.05, 1000};
const link_model link_uart_1_ms = {
    "UART, 1 ms timer", {45, 15, 1000, 0, 0}, {545, 25, 1000, 0.3, 18000}, 1000, 0.05, 1000};
const link_model link_lan = {"TCP, LAN", {105, 50, 0, 0, 0}, {141, 300, 0, 0, 0}, 100, 0.1, 1500};
const link_model link_wifi = {"TCP, Wi-Fi", {900, 1500, 0, 0, 0}, {1260, 5500, 0, 0, 0}, 1000, 0.1,
                              10000};

int64_t clock_model_ticks(const clock_model *clock, int64_t host_ns) {
    double now_s = (double)host_ns * 1e-9;
    double counted_s = now_s;
    for (size_t i = 0; i < clock->upset_count; i++) {
        const clock_upset *upset = &clock->upsets[i];
        double since_s = now_s - upset->at_s;
        if (since_s >= upset->halt_s)
            counted_s += upset->jump_s + upset->speed_change * (since_s - upset->halt_s);
        counted_s -= fmin(fmax(since_s, 0), upset->halt_s);
    }
    if (clock->wander_ppm > 0) {
        double turn = 2 * M_PI / clock->wander_period_s;
        counted_s += clock->wander_ppm * 1e-6 / turn *
                     (sin(turn * counted_s + clock->wander_phase) - sin(clock->wander_phase));
    }
    return clock->first_ticks + (int64_t)floor(counted_s * clock->hz);
}

static double arrival_us(const link_model *link, const path_model *path, double now_us,
                         hp_random *random) {
    if (hp_random_unit(random) < path->queue_share)
        now_us += path->queue_us * hp_random_unit(random);
    if (path->frame_us > 0)
        now_us = ceil(now_us / path->frame_us) * path->frame_us;
    now_us += path->fixed_us - path->jitter_us * log1p(-hp_random_unit(random));
    if (hp_random_unit(random) < link->stall_share)
        now_us +=
            fmin(link->stall_us * pow(1 - hp_random_unit(random), -1 / 1.5), LONGEST_STALL_US);
    return now_us;
}

void link_model_probe(const link_model *link, const clock_model *clock, double from_s, double to_s,
                      hp_probe *probes, size_t count, hp_random *random) {
    double share_s = (to_s - from_s) / (double)count;
    double returned_us = from_s * 1e6;
    for (size_t i = 0; i < count; i++) {
        double due_us = (from_s + share_s * ((double)i + hp_random_unit(random))) * 1e6;
        double sent_us = fmax(due_us, returned_us);
        double received_us = arrival_us(link, &link->request, sent_us, random);
        double replied_us = received_us + link->answer_us * hp_random_unit(random);
        returned_us = arrival_us(link, &link->reply, replied_us, random);
        probes[i] = (hp_probe){
            .sent_ns = llround(sent_us * 1e3),
            .received_ticks = clock_model_ticks(clock, llround(received_us * 1e3)),
            .replied_ticks = clock_model_ticks(clock, llround(replied_us * 1e3)),
            .returned_ns = llround(returned_us * 1e3),
        };
    }
}
