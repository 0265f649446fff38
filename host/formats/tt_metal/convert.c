#include "host/formats/tt_metal/convert.h"

#include <inttypes.h>
#include <stdio.h>

#include "host/base/digits.h"
#include "host/base/sorter.h"
#include "host/formats/tt_metal/host_lane.h"
#include "host/formats/tt_metal/log.h"
#include "host/trace/times.h"

enum {
    SORT_BYTES = 2 << 20,
    CORES_PER_ROW = 12,
    HZ_PER_MHZ = 1000000,

    /* A run id is the program's number, then the device's; bit 31 has another meaning. */
    DEVICE_BITS = 10,
    MAX_PROGRAMS = (1 << (31 - DEVICE_BITS)) - 1,

    FIRST_ZONE_ID = HP_TT_FIRMWARE_END + 1,
    ZONE_IDS = (1 << 16) - FIRST_ZONE_ID,
};

/* Among the markers of one time, what ends goes first, so that spans which touch pair rightly. */
enum {
    ENDS_FIRST,
    IN_ORDER,
};

typedef struct {
    int64_t data;
    hp_text name;
    uint32_t lane;
    uint32_t run;
    hp_tt_type type;
} marker;

typedef struct {
    uint32_t core;
    hp_text source; /* "DEVICE/LANE", which the log has no other place for */
    int64_t laid_until;
} lane_state;

typedef struct {
    hp_trace *trace;
    hp_output *device_log;
    hp_output *host_log;
    hp_text section_key;
    hp_text host_kind;
    hp_text kernel_zone;

    bool has_sections;
    bool has_links;   /* shapes, tasks and the like, which the logs cannot hold */
    bool keeps_ticks; /* else times are nanoseconds on the trace's timeline */
    uint64_t tick_hz;
    hp_map clocks_by_device;

    HP_VEC(lane_state) lanes;
    hp_map ids_by_name;
    hp_sorter *markers;
    int64_t marker_count;
    uint32_t programs;
    uint64_t laid;
    uint64_t left_out;
} conversion;

static hp_text section_of(const conversion *to, const hp_span *span) {
    for (uint32_t i = 0; i < span->attribute_count; i++)
        if (span->attributes[i].key == to->section_key && span->attributes[i].type == HP_VALUE_TEXT)
            return span->attributes[i].text;
    return 0;
}

static bool is_host_lane(const conversion *to, uint32_t lane) {
    return to->trace->lanes.items[lane].kind == to->host_kind;
}

static bool is_host_zone(const conversion *to, const hp_span *span) {
    return span->kind == HP_SPAN_ZONE && (is_host_lane(to, span->lane) || section_of(to, span));
}

static bool is_logged(const conversion *to, const hp_point *point) {
    return (point->kind == HP_POINT_INSTANT || point->kind == HP_POINT_COUNTER) &&
           point->time != HP_NO_TIME && !is_host_lane(to, point->lane);
}

/* A log has one rate, in whole megahertz, and one counter for each chip. */
static bool note_clock(conversion *to, uint32_t lane, uint32_t clock, hp_error *error) {
    uint32_t device = to->trace->lanes.items[lane].device;
    uint32_t known = hp_map_get(&to->clocks_by_device, device);
    if (known != HP_NONE) {
        to->keeps_ticks &= known == clock;
        return true;
    }
    uint64_t tick_hz = to->trace->clocks.items[clock].tick_hz;
    to->keeps_ticks &= tick_hz % HZ_PER_MHZ == 0 && (to->tick_hz == 0 || tick_hz == to->tick_hz);
    to->tick_hz = tick_hz;
    return hp_map_put(&to->clocks_by_device, device, clock) || hp_fail_memory(error);
}

static bool survey_span(void *context, const hp_span *span, hp_error *error) {
    conversion *to = context;
    to->has_links |= span->shape || span->task != HP_TRACE_NO_TASK;
    to->has_sections |= span->kind == HP_SPAN_ZONE && section_of(to, span);
    return is_host_zone(to, span) || note_clock(to, span->lane, span->clock, error);
}

static bool survey_point(void *context, const hp_point *point, hp_error *error) {
    conversion *to = context;
    return !is_logged(to, point) || note_clock(to, point->lane, point->clock, error);
}

static bool number_lanes(conversion *to, hp_error *error) {
    hp_trace *trace = to->trace;
    uint32_t *core_counts = calloc(trace->devices.count + 1, sizeof *core_counts);
    bool ok = core_counts && hp_vec_resize(&to->lanes, trace->lanes.count);
    for (size_t i = 0; ok && i < trace->lanes.count; i++) {
        const hp_trace_lane *lane = &trace->lanes.items[i];
        char source[256];
        (void)snprintf(source, sizeof source, "%s/%s",
                       hp_trace_text(trace, trace->devices.items[lane->device].name),
                       hp_trace_text(trace, lane->name));
        to->lanes.items[i].core = core_counts[lane->device]++;
        to->lanes.items[i].source = hp_trace_intern(trace, source, error);
        ok = to->lanes.items[i].source != HP_NONE;
    }
    free(core_counts);
    return ok || hp_fail_memory(error);
}

/* A table's spans have no times, so they are laid end to end on their lane. */
static void find_ends(conversion *to, const hp_span *span, bool in_ticks, int64_t ends[2]) {
    hp_span_times times = {span->start, span->end, .duration_ns = span->duration};
    if (!in_ticks)
        times = hp_span_place(to->trace, span);
    ends[0] = times.start_ns;
    ends[1] = times.end_ns;
    if (ends[0] != HP_NO_TIME || ends[1] != HP_NO_TIME || span->duration == HP_NO_TIME)
        return;
    int64_t *until = &to->lanes.items[span->lane].laid_until;
    ends[0] = *until;
    *until += times.duration_ns < INT64_MAX / 2 - *until ? times.duration_ns : 0;
    ends[1] = ends[0] + times.duration_ns;
    to->laid++;
}

void hp_tt_write_host_header(hp_output *host_log, bool has_sections) {
    hp_output_text(host_log, has_sections ? "Section Name, Function Name" : "Name");
    hp_output_text(host_log,
                   ", Start timer count [ns], Stop timer count [ns], Delta timer count [ns]\n");
}

static void write_host_row(conversion *to, const hp_span *span) {
    int64_t times[3];
    find_ends(to, span, false, times);
    if (times[0] == HP_NO_TIME || times[1] == HP_NO_TIME) {
        to->left_out++;
        return;
    }
    times[2] = times[1] - times[0];
    if (to->has_sections) {
        hp_tt_write_text(to->host_log, hp_cell_of(hp_trace_text(to->trace, section_of(to, span))));
        hp_output_text(to->host_log, ", ");
    }
    hp_tt_write_text(to->host_log, hp_cell_of(hp_trace_text(to->trace, span->name)));
    for (size_t i = 0; i < HP_COUNT(times); i++) {
        char digits[HP_DIGITS_SIZE];
        hp_output_text(to->host_log, ", ");
        hp_output_write(to->host_log, digits, hp_digits_integer(digits, times[i]));
    }
    hp_output_char(to->host_log, '\n');
}

static bool add_marker(conversion *to, marker added, int64_t time, int rank, hp_error *error) {
    if (time == HP_NO_TIME)
        return true;
    hp_sort_key key = {{time, rank, to->marker_count++}};
    marker *kept = hp_sorter_add(to->markers, key, sizeof *kept, error);
    if (kept)
        *kept = added;
    return kept != NULL;
}

/* A name such as "BRISC-FW" would be read back as tt-metal's own zone. */
static hp_text plain_name(conversion *to, hp_text name, hp_error *error) {
    const char *text = hp_trace_text(to->trace, name);
    if (!strchr(text, '-') || hp_tt_role_of(text) == HP_TT_USER)
        return name;
    char marked[sizeof(hp_cell_excerpt) + 8];
    (void)snprintf(marked, sizeof marked, "%s (zone)", hp_cell_show(hp_cell_of(text)).text);
    return hp_trace_intern(to->trace, marked, error);
}

/* A kernel is an operation of its own, with a zone inside that keeps its name. A cut zone gets a
 * run id too, or else a lone start and a lone end would make a pair. */
static bool take_span(void *context, const hp_span *span, hp_error *error) {
    conversion *to = context;
    if (is_host_zone(to, span)) {
        write_host_row(to, span);
        return true;
    }
    int64_t ends[2];
    find_ends(to, span, to->keeps_ticks, ends);
    to->left_out += ends[0] == HP_NO_TIME && ends[1] == HP_NO_TIME;
    bool is_kernel = span->kind == HP_SPAN_KERNEL;
    marker zone = {.name = plain_name(to, span->name, error), .lane = span->lane};
    if (is_kernel || span->cut)
        zone.run = (to->programs++ % MAX_PROGRAMS + 1) << DEVICE_BITS |
                   to->trace->lanes.items[span->lane].device % (1U << DEVICE_BITS);
    marker kernel = zone;
    kernel.name = to->kernel_zone;
    if (zone.name == HP_NONE || (is_kernel && !add_marker(to, kernel, ends[0], IN_ORDER, error)) ||
        !add_marker(to, zone, ends[0], IN_ORDER, error))
        return false;
    zone.type = kernel.type = HP_TT_END;
    int rank = ends[0] == ends[1] ? IN_ORDER : ENDS_FIRST;
    return add_marker(to, zone, ends[1], rank, error) &&
           (!is_kernel || add_marker(to, kernel, ends[1], rank, error));
}

static bool take_point(void *context, const hp_point *point, hp_error *error) {
    conversion *to = context;
    if (!is_logged(to, point)) {
        to->left_out++;
        return true;
    }
    marker added = {point->value, point->name, point->lane,
                    .type = point->kind == HP_POINT_COUNTER ? HP_TT_DATA : HP_TT_EVENT};
    int64_t time = to->keeps_ticks ? point->time
                                   : hp_trace_place(to->trace, point->clock, point->time).host_ns;
    return add_marker(to, added, time, IN_ORDER, error);
}

static bool write_marker(void *context, const hp_sort_key *key, const void *record,
                         hp_error *error) {
    conversion *to = context;
    const marker *next = record;
    const lane_state *lane = &to->lanes.items[next->lane];
    hp_tt_row row = {
        .slot = to->trace->lanes.items[next->lane].device,
        .x = lane->core % CORES_PER_ROW,
        .y = lane->core / CORES_PER_ROW,
        .processor = hp_cell_of("BRISC"),
        .id = hp_map_get(&to->ids_by_name, next->name),
        .time = key->parts[0],
        .data = (uint64_t)next->data,
        .data_is_negative = next->data < 0,
        .operation = {next->run, HP_NONE, HP_NONE},
        .zone = hp_cell_of(hp_trace_text(to->trace, next->name)),
        .type = next->type,
        .source_file = hp_cell_of(hp_trace_text(to->trace, lane->source)),
        .meta = hp_cell_of(""),
    };
    if (row.id == HP_NONE) {
        row.id = FIRST_ZONE_ID + (uint32_t)to->ids_by_name.count % ZONE_IDS;
        if (!hp_map_put(&to->ids_by_name, next->name, row.id))
            return hp_fail_memory(error);
    }
    hp_tt_write_row(to->device_log, &row, true);
    return true;
}

static void write_headings(conversion *to) {
    to->keeps_ticks &= to->tick_hz > 0;
    hp_tt_title title = {
        .mhz = (uint32_t)((to->keeps_ticks ? to->tick_hz : HP_NS_PER_S) / HZ_PER_MHZ),
        .max_cores = 1,
    };
    (void)snprintf(title.arch, sizeof title.arch, "%s", hp_origin_name(to->trace->origin));
    for (size_t i = 0; i < to->lanes.count; i++)
        if (to->lanes.items[i].core >= title.max_cores)
            title.max_cores = to->lanes.items[i].core + 1;
    hp_tt_write_heading(to->device_log, &title, true);
    hp_tt_write_host_header(to->host_log, to->has_sections);
}

static bool warn_of_changes(const conversion *to, hp_error *error) {
    hp_trace *trace = to->trace;
    const char *path = hp_trace_path(trace);
    return (!(to->has_links || trace->counts.edges > 0) ||
            hp_trace_warn(trace, error, "%s: tt-metal's logs hold no shapes, tasks or edges",
                          path)) &&
           (to->laid == 0 ||
            hp_trace_warn(trace, error,
                          "%s: spans with no start time are laid end to end, so the gaps between "
                          "them are not real (%" PRIu64 " in all)",
                          path, to->laid)) &&
           (to->left_out == 0 ||
            hp_trace_warn(trace, error,
                          "%s: left out what has no place in tt-metal's logs, such as the host's "
                          "instants and spans with no time (%" PRIu64 " in all)",
                          path, to->left_out));
}

bool hp_tt_convert(hp_trace *trace, hp_output *device_log, hp_output *host_log, hp_error *error) {
    conversion to = {
        .trace = trace,
        .device_log = device_log,
        .host_log = host_log,
        .section_key = hp_trace_intern(trace, HP_TT_SECTION, error),
        .host_kind = hp_trace_intern(trace, HP_TT_HOST_LANE, error),
        .kernel_zone = hp_trace_intern(trace, "BRISC-KERNEL", error),
        .keeps_ticks = true,
        .markers = hp_sorter_create(SORT_BYTES, error),
    };
    hp_visitor survey = {&to, .span = survey_span, .point = survey_point};
    hp_visitor take = {&to, .span = take_span, .point = take_point};
    bool ok = to.markers && to.section_key != HP_NONE && to.host_kind != HP_NONE &&
              to.kernel_zone != HP_NONE && hp_trace_scan(trace, &survey, error) &&
              number_lanes(&to, error);
    if (ok)
        write_headings(&to);
    ok = ok && hp_trace_scan(trace, &take, error) &&
         hp_sorter_scan(to.markers, write_marker, &to, error) && warn_of_changes(&to, error);
    hp_map_free(&to.clocks_by_device);
    hp_map_free(&to.ids_by_name);
    hp_vec_free(&to.lanes);
    hp_sorter_free(to.markers);
    return ok;
}
