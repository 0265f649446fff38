/* Decides when to probe a device's clocks, and matches the replies. It does no I/O.
 *
 * Probes start a few milliseconds apart, so that a short run aligns well, and slow to ten a second.
 * Both their times and the device's delay in replying are random, so that each direction sometimes
 * just catches a USB frame or an adapter's timer. */
#ifndef HP_AGENT_PROBER_H
#define HP_AGENT_PROBER_H

#include "host/base/random.h"
#include "host/capture/capture.pb.h"
#include "host/clock/align.h"
#include "host/wire/stream.h"

enum {
    HP_PROBES_IN_FLIGHT = 64,
    HP_RECENT_PROBES = 256,
};

typedef struct {
    hp_random random;
    int64_t ns_per_byte;
    int64_t began_ns;
    int64_t next_ns;
    uint32_t clock_count;
    uint32_t next_probe;
    uint32_t next_clock;
    uint32_t hurried; /* replies still wanted back to back */
    struct hp_sent_probe {
        uint32_t probe;
        int64_t sent_ns;
        size_t size; /* of its frame; 0 once answered */
    } sent[HP_PROBES_IN_FLIGHT];
    hp_probe recent[HP_RECENT_PROBES]; /* of the first clock, in this boot */
    size_t recent_count;
} hp_prober;

void hp_prober_init(hp_prober *prober, uint64_t seed, int64_t ns_per_byte);

/* Starts afresh for a new boot. */
void hp_prober_restart(hp_prober *prober, int64_t now_ns);

/* Asks for the next few probes of every clock at once, as at the end of a run. */
void hp_prober_hurry(hp_prober *prober, const hp_boot *boot, int64_t now_ns);

/* If a probe is due, writes its frame and returns the size; otherwise returns 0. The frame must not
 * leave before now_ns. */
size_t hp_prober_next(hp_prober *prober, const hp_boot *boot, int64_t now_ns, uint8_t *frame,
                      size_t capacity);

/* Matches a reply that had come by now_ns, with `bytes_after` more bytes behind it. False if it
 * answers no probe of ours. */
bool hp_prober_take(hp_prober *prober, const hp_frame *reply, size_t bytes_after, int64_t now_ns,
                    hp_stored_Probe *probe);

/* The worst bound over the last second or so of the first clock, or -1 if there is none yet. */
int64_t hp_prober_bound_ns(const hp_prober *prober, const hp_boot *boot);

#endif
