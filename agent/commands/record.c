#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "agent/commands/commands.h"
#include "agent/level.h"
#include "agent/session/console.h"
#include "host/base/grid.h"
#include "host/base/unicode.h"

#if HILPROF_A2A3
#include "sim/a2a3/simulator.h"
#endif

enum {
    DEFAULT_WAIT_S = 8
};

static bool spares_link(const char *path, const char *link, hp_error *error) {
#if HILPROF_A2A3
    if (strncmp(link, "sim:", strlen("sim:")) == 0)
        return hp_simulator_spares(path, link + strlen("sim:"), error);
#endif
    return strncmp(link, "file:", strlen("file:")) != 0 ||
           hp_output_spares(path, link + strlen("file:"), error);
}

static bool check_paths(const hp_recording_options *options, hp_error *error) {
    if (hp_output_is_standard(options->path))
        return hp_fail(error, "-o %s: a capture goes to a file, not to standard output",
                       options->path);
    for (size_t i = 0; i < options->link_count; i++)
        if (!spares_link(options->path, options->links[i], error))
            return false;
    if (options->fallback && !spares_link(options->path, options->fallback, error))
        return false;
    const char *elf = options->link_options.elf;
    return !elf || hp_output_spares(options->path, elf, error);
}

static bool parse(const hp_arguments *arguments, hp_recording_options *options, hp_error *error) {
    const double most_s = 1e9;
    double duration_s = 0;
    double wait_s = DEFAULT_WAIT_S;
    uint32_t level = 0;
    if (!hp_argument_level(arguments, &level, error) ||
        !hp_argument_real(arguments, "duration", 1e-3, most_s, &duration_s, error) ||
        !hp_argument_real(arguments, "wait", 0, most_s, &wait_s, error))
        return false;
    const char *path = hp_argument(arguments, "output");
    /* Someone at a terminal can plug the cable back in, or press Ctrl-C. */
    bool is_watched = isatty(STDERR_FILENO) && !hp_argument(arguments, "wait");
    *options = (hp_recording_options){
        .path = path ? path : "run.hpc",
        .links = arguments->operands,
        .link_count = arguments->operand_count,
        .fallback = hp_argument(arguments, "fallback"),
        .program = arguments->program,
        .link_options = {hp_argument(arguments, "elf"), hp_argument(arguments, "virtual-time"),
                         level},
        .duration_ns = (int64_t)(duration_s * 1e9),
        .wait_ns = (int64_t)(wait_s * 1e9),
        .silence_ns = hp_argument(arguments, "wait") ? (int64_t)(wait_s * 1e9) : 0,
        .reconnect_ns = is_watched ? 0 : (int64_t)(wait_s * 1e9),
    };
    if (options->program ? !options->program[0] : options->link_count == 0)
        return hp_fail(error, "record: name a link, or a program after --; see record --help");
    if (options->fallback && options->link_count != 1)
        return hp_fail(error, "--fallback stands in for one link, and %zu are given",
                       options->link_count);
    return check_paths(options, error);
}

static void warn(const hp_recorded_link *link, uint32_t level, bool level_was_given) {
    const hp_session_status *status = &link->result.status;
    const char *name = link->name;
    if (!status->heard)
        return;
    if (!link->own_time && !link->result.probed)
        hp_say("warning: %s: %s, so times are at the declared rate and unaligned", name,
               status->recovered ? "these events are from before the device's reset"
               : link->two_way   ? "no clock probe was answered"
                                 : "the link is one-way");
    if (!status->ended && !link->result.stopped)
        hp_say("warning: %s: the link closed before the run was ended with hp_end(), so its last "
               "events may be missing",
               name);
    if (status->undescribed_events > 0)
        hp_say("warning: %s: %" PRIu64 " events came without the device's description, so they "
               "count as lost; record from its boot, or for longer",
               name, status->undescribed_events);
    if (status->lost_events > status->undescribed_events)
        hp_say("warning: %s: %" PRIu64 " events were lost; %s", name,
               status->lost_events - status->undescribed_events,
               status->outages          ? "the link was down"
               : status->damaged_frames ? "frames were damaged on the link"
                                        : "pump more often, enlarge the rings or lower --level");
    if (level_was_given && status->level != level && !status->recovered)
        hp_say("warning: %s: the device is at level %u, not %u%s", name, status->level, level,
               status->max_level < level ? "; HP_MAX_LEVEL left the rest out" : "");
}

static bool report(const char *path, const hp_session_status *all, bool as_json, hp_error *error) {
    hp_output *out = hp_output_open("-", error);
    if (!out)
        return false;
    if (as_json) {
        hp_json_out json = hp_json_out_begin(out, 1);
        hp_json_out_text(&json, "capture", path);
        hp_json_out_unsigned(&json, "events", all->events);
        hp_json_out_unsigned(&json, "lost_events", all->lost_events);
        hp_json_out_bool(&json, "lost_at_least", all->lost_at_least);
        hp_json_out_bool(&json, "ended", all->ended);
        hp_json_out_end(&json);
    } else {
        hp_unicode_show(out, path);
        hp_output_format(out, ": %" PRIu64 " events in %s, %s%" PRIu64 " lost\n", all->events,
                         hp_readable((double)all->elapsed_ns, HP_UNIT_NS).text,
                         all->lost_at_least ? "at least " : "", all->lost_events);
    }
    return hp_output_close(out, true, error);
}

static bool run(const hp_arguments *arguments, hp_error *error) {
    hp_recording_options options;
    hp_recording_result result;
    hp_console console;
    if (!parse(arguments, &options, error))
        return false;
    hp_console_open(&console, &options);
    bool ok = hp_record(&options, &result, error);
    hp_console_close(&console);
    hp_session_status all = hp_status_of_all(result.links, result.count);
    if (!ok && all.heard && error->kind == HP_ERROR_LINK)
        hp_say("%s holds the %" PRIu64 " events that came", options.path, all.events);
    for (size_t i = 0; ok && i < result.count; i++)
        warn(&result.links[i], options.link_options.level, hp_argument(arguments, "level"));
    return ok && report(options.path, &all, hp_argument(arguments, "json"), error);
}

const hp_command hp_record_command = {
    .name = "record",
    .usage = "LINK... [-o FILE] [--level L] [--duration S] [OPTIONS] [-- PROGRAM ARGS]",
    .summary = "Record devices, and a host program's markers, into a capture",
    .details = "A LINK is one of:\n"
               "  board:NAME              a board from `hilprof boards`, or a description file\n"
               "  usb[:VID:PID[:SERIAL]]  a USB device with hilprof's interface\n"
               "  serial:DEVICE[@BAUD]    a serial port; 115200 baud unless given\n"
               "  tcp:HOST:PORT           a device that listens\n"
               "  exec:COMMAND            a shell command's standard input and output\n"
               "  file:PATH               bytes saved from a link\n"
#if HILPROF_A2A3
               "  sim:WORKLOAD            the simulator; see `hilprof sim --help`\n"
#endif
               "\n"
               "Recording ends when every device has ended its run, when PROGRAM exits, after\n"
               "--duration, or on Ctrl-C. PROGRAM starts once every device has answered.\n"
               "On a terminal, type 0 to 3 and Enter to change the level.",
    .example = "hilprof record serial:/dev/ttyACM0@921600 -o run.hpc",
    .options =
        {
            {"output", 'o', "FILE", "the capture to write (default run.hpc)"},
            {"level", 0, "L", "0 off, 1 kernels, 2 tasks, 3 full (the default)"},
            {"duration", 0, "S", "stop this many seconds after the device answers"},
            {"wait", 0, "S", "give up on a silent or unplugged device (default 8; 0 never)"},
            {"fallback", 0, "LINK", "record this instead if the device is absent"},
            {"elf", 0, "FILE", "run this firmware on an emulated board instead of the demo"},
            {"virtual-time", 0, NULL, "count instructions, so that every run gives the same times"},
            {"json", 0, NULL, "print the summary as JSON"},
        },
    .max_operands = HP_MAX_LINKS,
    .takes_program = true,
    .run = run,
};
