#include <inttypes.h>
#include <string.h>
#include <sys/random.h>

#include "agent/commands/commands.h"
#include "agent/session/console.h"
#include "host/base/grid.h"

enum {
    DEFAULT_WAIT_S = 10
};

typedef struct {
    const char *path;
    hp_link_options link;
    hp_session_options session;
} request;

static bool parse_level(const char *text, uint32_t *level, hp_error *error) {
    static const char *const names[] = {"off", "kernels", "tasks", "full"};
    *level = HP_COUNT(names) - 1;
    if (!text || strcmp(text, "4") == 0)
        return true;
    for (*level = 0; *level < HP_COUNT(names); ++*level)
        if (strcmp(text, names[*level]) == 0 || (text[0] == (char)('0' + *level) && !text[1]))
            return true;
    return hp_fail(error, "--level is \"%s\", expected 0 to 3, or off, kernels, tasks or full",
                   text);
}

static bool parse(const hp_arguments *arguments, request *wanted, hp_error *error) {
    const double most_s = 1e9;
    double duration_s = 0;
    double wait_s = DEFAULT_WAIT_S;
    uint32_t level = 0;
    if (!parse_level(hp_argument(arguments, "level"), &level, error) ||
        !hp_argument_real(arguments, "duration", 1e-3, most_s, &duration_s, error) ||
        !hp_argument_real(arguments, "wait", 0, most_s, &wait_s, error))
        return false;
    const char *path = hp_argument(arguments, "output");
    *wanted = (request){
        .path = path ? path : "run.hpc",
        .link = {hp_argument(arguments, "elf"), hp_argument(arguments, "virtual-time"), level},
        .session.name = arguments->operands[0],
        .session.level = level,
        .session.duration_ns = (int64_t)(duration_s * 1e9),
        .session.wait_ns = (int64_t)(wait_s * 1e9),
    };
    if (getrandom(&wanted->session.seed, sizeof wanted->session.seed, 0) < 0)
        return hp_fail(error, "the system gives no random numbers");
    if (hp_output_is_standard(wanted->path))
        return hp_fail(error, "-o %s: a capture goes to a file, not to standard output", path);
    const char *link = wanted->session.name;
    bool reads_a_file = strncmp(link, "file:", strlen("file:")) == 0;
    return (!reads_a_file || hp_output_spares(wanted->path, link + strlen("file:"), error)) &&
           (!wanted->link.elf || hp_output_spares(wanted->path, wanted->link.elf, error));
}

/* Keeps the first failure, but a program's own says more than the silence that it left. */
static bool close_link(hp_link *link, const request *wanted, bool ok, bool heard, hp_error *error) {
    hp_error failure;
    if (link->close(link, &failure))
        return ok;
    if (ok || (!heard && error->kind == HP_ERROR_LINK)) {
        *error = failure;
        hp_error_prefix(error, "%s", wanted->session.name);
    }
    return false;
}

static bool record(request *wanted, hp_session_result *result, bool *two_way, hp_error *error) {
    hp_console console;
    hp_console_open(&console, &wanted->session);
    hp_capture_writer *capture = hp_capture_create(wanted->path, error);
    if (!capture)
        return false;
    hp_link *link = hp_link_open(wanted->session.name, &wanted->link, error);
    bool ok = link && hp_session_run(link, capture, &wanted->session, result, error);
    hp_console_close(&console);

    hp_error failure;
    hp_stored_Close last = {result->status.elapsed_ns, result->stopped};
    if (!hp_capture_close(capture, &last, &failure) && ok) {
        *error = failure;
        ok = false;
    }
    *two_way = link && link->write;
    return link && close_link(link, wanted, ok, result->status.heard, error);
}

static void warn(const request *wanted, const hp_session_result *result, bool level_was_given) {
    const hp_session_status *status = &result->status;
    const char *name = wanted->session.name;
    if (!status->ended && !result->stopped)
        hp_say("warning: %s: the link closed before the device called hp_end(), so its last events "
               "may be missing",
               name);
    if (status->lost_events > 0)
        hp_say("warning: %s: %" PRIu64 " events were lost; %s", name, status->lost_events,
               status->damaged_frames ? "frames were damaged on the link"
                                      : "pump more often, enlarge the rings or lower --level");
    if (level_was_given && status->level != wanted->session.level)
        hp_say("warning: %s: the device is at level %u, not %u%s", name, status->level,
               wanted->session.level,
               status->max_level < wanted->session.level ? "; HP_MAX_LEVEL left the rest out" : "");
}

static bool report(const request *wanted, const hp_session_result *result, bool as_json,
                   hp_error *error) {
    const hp_session_status *status = &result->status;
    bool exact = status->ended || result->stopped;
    hp_output *out = hp_output_open("-", error);
    if (!out)
        return false;
    if (as_json) {
        hp_json_out json = hp_json_out_begin(out, 1);
        hp_json_out_text(&json, "capture", wanted->path);
        hp_json_out_unsigned(&json, "events", status->events);
        hp_json_out_unsigned(&json, "lost_events", status->lost_events);
        hp_json_out_bool(&json, "ended", status->ended);
        hp_json_out_end(&json);
    } else {
        hp_output_format(out, "%s: %" PRIu64 " events in %s, %s%" PRIu64 " lost\n", wanted->path,
                         status->events, hp_readable((double)status->elapsed_ns, HP_UNIT_NS).text,
                         exact ? "" : "at least ", status->lost_events);
    }
    return hp_output_close(out, true, error);
}

static bool run(const hp_arguments *arguments, hp_error *error) {
    request wanted;
    hp_session_result result = {0};
    bool two_way = false;
    if (!parse(arguments, &wanted, error))
        return false;
    if (!record(&wanted, &result, &two_way, error)) {
        if (result.status.heard && error->kind == HP_ERROR_LINK)
            hp_say("%s holds the %" PRIu64 " events that came", wanted.path, result.status.events);
        return false;
    }
    if (!wanted.link.virtual_time && !result.probed)
        hp_say("warning: %s: %s, so times are at the declared rate and unaligned",
               wanted.session.name,
               two_way ? "no clock probe was answered" : "the link is one-way");
    warn(&wanted, &result, hp_argument(arguments, "level"));
    return report(&wanted, &result, hp_argument(arguments, "json"), error);
}

const hp_command hp_record_command = {
    .name = "record",
    .usage = "LINK [-o FILE] [--level L] [--duration S] [--elf FILE] [--virtual-time]",
    .summary = "Record a device's markers into a capture",
    .details = "A LINK is one of:\n"
               "  board:NAME            a board from `hilprof boards`, or a description file\n"
               "  serial:DEVICE[@BAUD]  a serial port; 115200 baud unless given\n"
               "  tcp:HOST:PORT         a device that listens\n"
               "  exec:COMMAND          a shell command's standard input and output\n"
               "  file:PATH             bytes saved from a link\n\n"
               "Recording ends when the device ends its run, after --duration, or on Ctrl-C.\n"
               "On a terminal, type 0 to 3 and Enter to change the level.",
    .example = "hilprof record serial:/dev/ttyACM0@921600 -o run.hpc",
    .options =
        {
            {"output", 'o', "FILE", "the capture to write (default run.hpc)"},
            {"level", 0, "L", "0 off, 1 kernels, 2 tasks, 3 full (the default)"},
            {"duration", 0, "S", "stop this many seconds after the device answers"},
            {"wait", 0, "S", "give up on a silent device after this (default 10; 0 never)"},
            {"elf", 0, "FILE", "run this firmware on an emulated board instead of the demo"},
            {"virtual-time", 0, NULL, "count instructions, so that every run gives the same times"},
            {"json", 0, NULL, "print the summary as JSON"},
        },
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
