#include "agent/session/session.h"

#include <inttypes.h>
#include <stdio.h>

#include "agent/session/prober.h"
#include "host/clock/ticks.h"

enum {
    CONTROL_BYTES = 48
};

static const int64_t WATCH_NS = 100 * HP_NS_PER_MS;
static const int64_t FLUSH_NS = 250 * HP_NS_PER_MS;
static const int64_t ATTACH_NS = 100 * HP_NS_PER_MS;
static const int64_t SILENCE_NS = 500 * HP_NS_PER_MS;  /* then the device may have been reset */
static const int64_t FAREWELL_NS = 300 * HP_NS_PER_MS; /* for the last probes */

struct hp_session {
    hp_link *link;
    hp_capture_writer *capture;
    const hp_session_options *options;
    hp_session_result *result;
    hp_session_wishes wishes;
    hp_strings strings;
    hp_stream stream;
    hp_prober prober;
    hp_random random;
    hp_stored_Health stored_health;
    uint32_t id;
    size_t boots_probed;
    bool failed;
    bool link_ended;
    bool level_unconfirmed;

    int64_t now_ns;
    int64_t first_frame_ns;
    int64_t ended_ns;
    int64_t last_reply_ns;
    int64_t last_description_ns;
    int64_t next_attach_ns;
    int64_t next_watch_ns;
    int64_t next_flush_ns;
    int64_t farewell_ns; /* when to stop at the latest; 0 while recording */

    hp_deframer deframer;
};

static int64_t read_clock_ns(const hp_session *self) {
    return self->link->now_ns ? self->link->now_ns(self->link)
                              : self->options->now_ns(self->options->context);
}

/* The latest boot, or NULL. */
static const hp_boot *boot_of(const hp_session *self) {
    return self->stream.boots.count ? &self->stream.boots.items[self->stream.boots.count - 1]
                                    : NULL;
}

static void send_message(hp_session *self, hp_wire_Kind kind, const pb_msgdesc_t *fields,
                         const void *message) {
    uint8_t frame[CONTROL_BYTES];
    size_t size = hp_frame_make(frame, sizeof frame, (uint8_t)kind, fields, message);
    self->link->write(self->link, frame, size);
}

/* Repeats whichever request the device has not yet shown to have had. */
static void keep_attached(hp_session *self, const hp_boot *boot) {
    if (self->now_ns < self->next_attach_ns)
        return;
    self->next_attach_ns = self->now_ns + ATTACH_NS;
    bool is_ours = boot && boot->has_hello && boot->hello.session == self->id;
    bool lacks_description = boot && !(is_ours && hp_boot_is_described(boot)) &&
                             self->now_ns - self->last_description_ns > SILENCE_NS;
    if (!is_ours || lacks_description || self->now_ns - self->last_reply_ns > SILENCE_NS) {
        hp_wire_Attach attach = {
            .session = self->id,
            .nonce = (uint32_t)hp_random_next(&self->random),
            .has_level = true,
            .level = self->wishes.level,
            .describe = lacks_description,
        };
        send_message(self, hp_wire_Kind_KIND_ATTACH, hp_wire_Attach_fields, &attach);
    }
    if (lacks_description)
        self->last_description_ns = self->now_ns;
}

static void send_requests(hp_session *self) {
    const hp_boot *boot = boot_of(self);
    keep_attached(self, boot);
    if (!boot || boot->clocks.count == 0)
        return;
    if (self->boots_probed != self->stream.boots.count)
        hp_prober_restart(&self->prober, self->now_ns);
    self->boots_probed = self->stream.boots.count;
    uint8_t frame[CONTROL_BYTES];
    int64_t now_ns = read_clock_ns(self);
    size_t size = hp_prober_next(&self->prober, boot, now_ns, frame, sizeof frame);
    if (size > 0)
        self->link->write(self->link, frame, size);
}

static bool take_reply(hp_session *self, const hp_frame *frame, hp_error *error) {
    hp_stored_Probe probe;
    if (!hp_prober_take(&self->prober, frame, hp_deframer_pending(&self->deframer), self->now_ns,
                        &probe))
        return true;
    self->last_reply_ns = self->now_ns;
    self->result->probed = true;
    return hp_capture_add_record(self->capture, self->options->source,
                                 hp_stored_Record_RECORD_PROBE, hp_stored_Probe_fields, &probe,
                                 error);
}

static bool take_frame(hp_session *self, const hp_frame *frame, hp_error *error) {
    /* Our own requests come back if the port echoes. */
    if (frame->kind >= hp_wire_Kind_KIND_ATTACH)
        return true;
    if (frame->kind == hp_wire_Kind_KIND_PROBE_REPLY)
        return take_reply(self, frame, error);
    hp_batch batch;
    if (!hp_stream_take(&self->stream, frame, &batch, error)) {
        error->kind = HP_ERROR_LINK;
        hp_error_prefix(error, "%s", self->options->name);
        return false;
    }
    if (!self->result->status.heard)
        self->first_frame_ns = self->last_reply_ns = self->now_ns;
    self->result->status.heard = true;
    if (frame->kind <= hp_wire_Kind_KIND_NAME)
        self->last_description_ns = self->now_ns;
    return hp_capture_add_frame(self->capture, self->options->source, frame, error);
}

static bool take_frames(hp_session *self, bool at_end, hp_error *error) {
    for (hp_frame frame; hp_deframer_next(&self->deframer, at_end, &frame);)
        if (!take_frame(self, &frame, error))
            return false;
    return true;
}

static int64_t time_to_wait_ns(const hp_session *self) {
    int64_t next_ns = self->next_watch_ns;
    if (self->link->write && self->next_attach_ns < next_ns)
        next_ns = self->next_attach_ns;
    if (self->link->write && self->boots_probed == self->stream.boots.count &&
        self->boots_probed > 0 && self->prober.next_ns < next_ns)
        next_ns = self->prober.next_ns;
    return next_ns > self->now_ns ? next_ns - self->now_ns : 0;
}

static bool receive(hp_session *self, hp_error *error) {
    size_t capacity = 0;
    size_t size = 0;
    uint8_t *space = hp_deframer_space(&self->deframer, &capacity);
    hp_error broken;
    hp_link_status status =
        self->link->read(self->link, space, capacity, &size, time_to_wait_ns(self), &broken);
    self->now_ns = read_clock_ns(self);
    if (status == HP_LINK_DATA) {
        hp_deframer_add(&self->deframer, size);
        self->result->status.bytes += size;
    }
    self->link_ended = status == HP_LINK_END || status == HP_LINK_FAILED;
    if (!take_frames(self, self->link_ended, error))
        return false;
    const hp_boot *boot = boot_of(self);
    /* A device may vanish as it likes once it has ended its run. */
    if (status != HP_LINK_FAILED || (boot && boot->ended && !self->link->is_replay))
        return true;
    *error = broken;
    hp_error_prefix(error, "%s", self->options->name);
    return false;
}

static void update_status(hp_session *self) {
    hp_session_status *status = &self->result->status;
    const hp_boot *boot = boot_of(self);
    status->elapsed_ns = self->now_ns;
    status->events = self->stream.events;
    status->lost_events = self->stream.lost_events;
    status->damaged_frames = self->deframer.damaged_frames + self->stream.malformed_frames;
    status->ended = boot && boot->ended;
    status->level = boot && boot->has_hello ? boot->hello.level : self->wishes.level;
    status->max_level = boot && boot->has_hello ? boot->hello.max_level : self->wishes.level;
}

static void watch(hp_session *self) {
    if (!self->options->watch)
        return;
    const hp_boot *boot = boot_of(self);
    hp_session_status *status = &self->result->status;
    update_status(self);
    status->bound_ns = boot ? hp_prober_bound_ns(&self->prober, boot) : -1;
    uint32_t before = self->wishes.level;
    self->options->watch(self->options->context, status, &self->wishes);

    /* Sent until the device confirms it. After that the firmware is free to change the level. */
    self->level_unconfirmed |= self->wishes.level != before;
    uint32_t possible =
        self->wishes.level < status->max_level ? self->wishes.level : status->max_level;
    self->level_unconfirmed &= status->level != possible && self->link->write;
    if (self->level_unconfirmed)
        send_message(self, hp_wire_Kind_KIND_SET_LEVEL, hp_wire_SetLevel_fields,
                     &(hp_wire_SetLevel){self->wishes.level});
}

static bool flush(hp_session *self, hp_error *error) {
    hp_stored_Health health = {self->deframer.damaged_frames, self->deframer.skipped_bytes};
    bool is_news =
        self->result->status.heard && health.skipped_bytes != self->stored_health.skipped_bytes;
    if (is_news)
        self->stored_health = health;
    return (!is_news || hp_capture_add_record(self->capture, self->options->source,
                                              hp_stored_Record_RECORD_HEALTH,
                                              hp_stored_Health_fields, &health, error)) &&
           hp_capture_flush(self->capture, error);
}

static bool keep_house(hp_session *self, hp_error *error) {
    if (self->now_ns >= self->next_watch_ns) {
        self->next_watch_ns = self->now_ns + WATCH_NS;
        watch(self);
    }
    if (self->now_ns < self->next_flush_ns)
        return true;
    self->next_flush_ns = self->now_ns + FLUSH_NS;
    return flush(self, error);
}

static bool is_over(hp_session *self) {
    const hp_session_options *options = self->options;
    const hp_boot *boot = boot_of(self);
    if (self->link_ended)
        return true;
    if (self->farewell_ns != 0)
        return self->prober.hurried == 0 || self->now_ns >= self->farewell_ns;
    if (!boot) {
        int64_t wait_ns = options->duration_ns > 0 && options->wait_ns > options->duration_ns
                              ? options->duration_ns
                              : options->wait_ns;
        return self->wishes.stop ||
               (wait_ns > 0 && self->now_ns >= wait_ns && !self->link->is_patient);
    }
    self->result->stopped =
        self->wishes.stop ||
        (options->duration_ns > 0 && self->now_ns - self->first_frame_ns >= options->duration_ns);
    /* Totals without their description are of no use, so it gets a little time to come again. */
    bool is_ours = boot->has_hello && boot->hello.session == self->id;
    bool run_ended = boot->ended && !self->link->is_replay;
    if (run_ended && self->ended_ns == 0)
        self->ended_ns = self->now_ns + 1;
    if (run_ended && is_ours && !hp_boot_is_described(boot))
        run_ended = self->now_ns - self->ended_ns > 3 * SILENCE_NS;
    if (!self->result->stopped && !run_ended)
        return false;
    if (!self->link->write || !is_ours)
        return true;
    self->farewell_ns = self->now_ns + FAREWELL_NS;
    hp_prober_hurry(&self->prober, boot, self->now_ns);
    return false;
}

static bool fail_unheard(const hp_session *self, hp_error *error) {
    const hp_link *link = self->link;
    uint64_t bytes = self->result->status.bytes;
    char what[128];
    if (bytes > 0)
        (void)snprintf(what, sizeof what, "%" PRIu64 " bytes came but no hilprof frame", bytes);
    else if (self->link_ended)
        (void)snprintf(what, sizeof what, "it ended before any bytes came");
    else
        (void)snprintf(what, sizeof what, "the device was silent for %.1f s",
                       (double)self->now_ns * 1e-9);
    hp_error_set(error, link->is_replay ? HP_ERROR_INPUT : HP_ERROR_LINK, "%s: %s%s%s",
                 self->options->name, what, link->advice ? "; " : "",
                 link->advice ? link->advice : "");
    return false;
}

hp_session *hp_session_begin(hp_link *link, hp_capture_writer *capture,
                             const hp_session_options *options, hp_session_result *result,
                             hp_error *error) {
    *result = (hp_session_result){.status.bound_ns = -1};
    hp_session *self = calloc(1, sizeof *self);
    if (!self) {
        (void)hp_fail_memory(error);
        return NULL;
    }
    self->link = link;
    self->capture = capture;
    self->options = options;
    self->result = result;
    self->wishes.level = options->level;
    self->stream.strings = &self->strings;
    self->random.state = link->now_ns ? 0 : options->seed;
    self->id = (uint32_t)hp_random_next(&self->random) | 1;
    self->now_ns = read_clock_ns(self);
    hp_prober_init(&self->prober, hp_random_next(&self->random), link->ns_per_byte);

    hp_stored_Source source = {.origin = link->origin, .virtual_time = link->virtual_time};
    (void)snprintf(source.link, sizeof source.link, "%s", options->name);
    self->failed = !hp_capture_add_record(capture, options->source, hp_stored_Record_RECORD_SOURCE,
                                          hp_stored_Source_fields, &source, error);
    return self;
}

bool hp_session_step(hp_session *self, hp_error *error) {
    if (self->failed || is_over(self))
        return false;
    if (self->link->write)
        send_requests(self);
    self->failed = !receive(self, error) || !keep_house(self, error);
    return !self->failed;
}

bool hp_session_end(hp_session *self, hp_error *error) {
    if (self->link->write && !self->link_ended)
        send_message(self, hp_wire_Kind_KIND_DETACH, hp_wire_Detach_fields,
                     &(hp_wire_Detach){self->id});
    update_status(self);
    bool ok = !self->failed && flush(self, error) &&
              (self->result->status.heard || fail_unheard(self, error));
    hp_stream_free(&self->stream);
    hp_strings_free(&self->strings);
    free(self);
    return ok;
}

bool hp_session_run(hp_link *link, hp_capture_writer *capture, const hp_session_options *options,
                    hp_session_result *result, hp_error *error) {
    hp_session *session = hp_session_begin(link, capture, options, result, error);
    if (!session)
        return false;
    while (hp_session_step(session, error)) {
    }
    return hp_session_end(session, error);
}
