#include "host/accel_sim/traces.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "host/accel_sim/names.h"
#include "host/base/csv_out.h"

bool hp_warm_parse(const char *text, hp_warm *warm, hp_error *error) {
    *warm = HP_WARM_NONE;
    if (text && strcmp(text, "predecessor") == 0)
        *warm = HP_WARM_PREDECESSOR;
    if (text && strcmp(text, "self") == 0)
        *warm = HP_WARM_SELF;
    return !text || *warm != HP_WARM_NONE ||
           hp_fail(error, "--warm is \"%s\", expected predecessor or self", text);
}

static hp_path list_path(const hp_traces *traces) {
    return hp_path_in(traces->folder.text, traces->is_saved ? HP_SAVED_LIST_NAME : HP_LIST_NAME);
}

static hp_path trace_path(const hp_traces *traces, size_t line) {
    return hp_path_in(traces->folder.text, traces->list.lines.items[line].text);
}

static bool is_newer(const char *path, const char *other_path) {
    struct stat own;
    struct stat other;
    return stat(path, &own) == 0 && stat(other_path, &other) == 0 && own.st_mtime > other.st_mtime;
}

/* A shorter run of the same program lists the first few of the saved traces, and writes them anew.
 */
static bool is_a_shorter_run(const hp_traces *traces, const hp_list *current) {
    const hp_list *saved = &traces->list;
    bool rewritten = current->trace_count > 0 && current->trace_count < saved->trace_count;
    for (size_t i = 0; rewritten && i < current->lines.count; i++)
        rewritten = i < saved->lines.count &&
                    strcmp(current->lines.items[i].text, saved->lines.items[i].text) == 0 &&
                    (!saved->lines.items[i].is_trace ||
                     is_newer(trace_path(traces, i).text, list_path(traces).text));
    return rewritten;
}

/* A filtered list has the original's lines in their order, some of them twice. */
static bool check_not_stale(const hp_traces *traces, const char *current_path, hp_error *error) {
    hp_list current = {0};
    bool ok = hp_list_read(current_path, &current, error);
    const hp_list *saved = &traces->list;
    for (size_t i = 0, at = 0; ok && i < current.lines.count; i++) {
        const char *text = current.lines.items[i].text;
        while (at < saved->lines.count && strcmp(saved->lines.items[at].text, text) != 0)
            at++;
        ok = at < saved->lines.count ||
             hp_fail(error,
                     "%s is stale: %s was not made from it, for it has \"%s\". If the program was "
                     "traced again, remove " HP_SAVED_LIST_NAME,
                     list_path(traces).text, HP_LIST_NAME, text);
    }
    if (ok && is_a_shorter_run(traces, &current))
        ok =
            hp_fail(error,
                    "%s is stale: the %zu traces in " HP_LIST_NAME " were written after it. If the "
                    "program was traced again, remove " HP_SAVED_LIST_NAME,
                    list_path(traces).text, current.trace_count);
    hp_list_free(&current);
    return ok;
}

bool hp_traces_open(const char *folder, hp_traces *traces, hp_warn *warn, hp_error *error) {
    traces->folder = hp_path_format("%s", folder);
    traces->is_saved = hp_path_exists(hp_path_in(folder, HP_SAVED_LIST_NAME).text);
    hp_path current = hp_path_in(folder, HP_LIST_NAME);
    hp_path original = list_path(traces);
    if (!hp_list_read(original.text, &traces->list, error))
        return false;
    if (traces->is_saved && hp_path_exists(current.text) &&
        !check_not_stale(traces, current.text, error))
        return false;
    if (traces->list.ignored > 0)
        warn("warning: %s: left out %zu lines that start with neither \"kernel\" nor \"Memcpy\", "
             "as the simulator does",
             original.text, traces->list.ignored);
    return traces->list.trace_count > 0 || hp_fail(error, "%s names no traces", original.text);
}

/* False if a trace's number is no launch's, or is another trace's too. */
static bool pair_by_number(hp_traces *traces) {
    memset(traces->line_of.items, 0xFF, traces->line_of.count * sizeof(uint32_t));
    for (uint32_t i = 0; i < traces->list.lines.count; i++) {
        if (!traces->list.lines.items[i].is_trace)
            continue;
        uint64_t number = hp_trace_number(hp_cell_of(traces->list.lines.items[i].text));
        if (number == 0 || number > traces->line_of.count ||
            traces->line_of.items[number - 1] != HP_NONE)
            return false;
        traces->line_of.items[number - 1] = i;
    }
    return true;
}

static void pair_by_position(hp_traces *traces) {
    size_t launch = 0;
    for (uint32_t i = 0; i < traces->list.lines.count; i++)
        if (traces->list.lines.items[i].is_trace)
            traces->line_of.items[launch++] = i;
}

static bool fail_count(const hp_traces *traces, hp_error *error) {
    return hp_fail(error, "the profile has %zu launches and %s has %zu traces: %s",
                   traces->line_of.count, list_path(traces).text, traces->list.trace_count,
                   traces->is_saved ? "they are not of the same run, or that list is stale"
                                    : "they are not of the same run");
}

static double blocks_of(const hp_launches *launches, size_t launch) {
    static const char *const names[] = {"#blocks", "launch__grid_size"};
    for (size_t i = 0; i < HP_COUNT(names); i++) {
        uint32_t column = hp_launches_find_column(launches, names[i], strlen(names[i]));
        if (column != HP_NONE)
            return launches->columns.items[column].values.items[launch];
    }
    return 0;
}

static bool check_header(const hp_trace_header *header, const char *path,
                         const hp_launches *launches, size_t launch, hp_error *error) {
    const char *name = hp_launch_name(launches, launch);
    if (!hp_kernel_names_agree(name, header->name))
        return hp_fail(error,
                       "%s is a trace of \"%.300s\", but launch %zu of the profile is \"%.300s\": "
                       "they are not of the same run, or its order of launches varies",
                       path, header->name, launch + 1, name);
    double blocks = blocks_of(launches, launch);
    return blocks == 0 || header->blocks == 0 || blocks == (double)header->blocks ||
           hp_fail(error,
                   "%s has %" PRIu64 " thread blocks, but launch %zu of the profile has %.0f", path,
                   header->blocks, launch + 1, blocks);
}

static bool check_headers(const hp_traces *traces, const hp_launches *launches, hp_warn *warn,
                          hp_error *error) {
    size_t unread = 0;
    hp_error first = {0};
    hp_error later;
    bool ok = true;
    for (size_t i = 0; ok && i < traces->line_of.count; i++) {
        if (traces->line_of.items[i] == HP_NONE)
            continue;
        hp_path path = trace_path(traces, traces->line_of.items[i]);
        hp_trace_header header;
        if (hp_trace_header_read(path.text, &header, unread ? &later : &first))
            ok = check_header(&header, path.text, launches, i, error);
        else
            unread++;
        free(header.name);
    }
    if (ok && unread > 0)
        warn("warning: %zu of %zu traces could not be checked against the profile; the first is %s",
             unread, traces->list.trace_count, first.message);
    return ok;
}

/* Tracing only the chosen launches leaves gaps. A list that just ends early is of another run. */
static bool ends_early(const hp_traces *traces) {
    size_t count = traces->list.trace_count;
    bool all_chosen = true;
    for (size_t i = 0; i < count; i++) {
        if (traces->line_of.items[i] == HP_NONE)
            return false;
        all_chosen &= traces->times.items[traces->line_of.items[i]] > 0;
    }
    return count < traces->line_of.count && !all_chosen;
}

bool hp_traces_pair(hp_traces *traces, const hp_launches *launches, const hp_selection *selection,
                    hp_warm warm, hp_warn *warn, hp_error *error) {
    if (!hp_vec_resize(&traces->line_of, launches->names.count) ||
        !hp_vec_resize(&traces->times, traces->list.lines.count))
        return hp_fail_memory(error);
    traces->by_position = !pair_by_number(traces);
    if (traces->by_position && traces->list.trace_count != launches->names.count)
        return fail_count(traces, error);
    if (traces->by_position)
        pair_by_position(traces);
    return check_headers(traces, launches, warn, error) &&
           hp_traces_choose(traces, selection->clusters.items, selection->clusters.count, warm,
                            error) &&
           (!ends_early(traces) || fail_count(traces, error));
}

bool hp_traces_name_launches(const hp_traces *traces, hp_launches *launches, hp_error *error) {
    bool ok = true;
    for (size_t i = 0; ok && i < traces->list.lines.count; i++) {
        if (!traces->list.lines.items[i].is_trace)
            continue;
        hp_trace_header header;
        hp_error unread;
        hp_cell name = hp_cell_of(
            hp_trace_header_read(trace_path(traces, i).text, &header, &unread) ? header.name : "");
        hp_text text = hp_strings_add(&launches->strings, name.text, name.size);
        ok = (text != HP_NONE && hp_vec_push(&launches->names, text)) || hp_fail_memory(error);
        free(header.name);
    }
    return ok;
}

static bool choose(hp_traces *traces, size_t launch, uint8_t times, hp_error *error) {
    uint32_t line = traces->line_of.items[launch];
    if (line == HP_NONE)
        return hp_fail(error, "launch %zu of %zu is needed, and is not among the %zu traces in %s",
                       launch + 1, traces->line_of.count, traces->list.trace_count,
                       list_path(traces).text);
    hp_path path = trace_path(traces, line);
    struct stat status;
    if (stat(path.text, &status) != 0)
        return hp_fail(error, "%s: %s; launch %zu is needed, so trace the program again", path.text,
                       strerror(errno), launch + 1);
    traces->times.items[line] = times;
    return true;
}

bool hp_traces_choose(hp_traces *traces, const hp_cluster *clusters, size_t count, hp_warm warm,
                      hp_error *error) {
    memset(traces->times.items, 0, traces->times.count);
    for (size_t i = 0; i < count; i++) {
        size_t launch = clusters[i].representative;
        /* The first launch finds the caches cold in a full run too. */
        hp_warm own = launch == 0 ? HP_WARM_NONE : warm;
        if (!choose(traces, launch, own == HP_WARM_SELF ? 2 : 1, error) ||
            (own == HP_WARM_PREDECESSOR && !choose(traces, launch - 1, 1, error)))
            return false;
    }
    return true;
}

bool hp_traces_save_pairing(const hp_traces *traces, const hp_launches *launches,
                            const char *folder, hp_error *error) {
    hp_path path = hp_path_in(folder, HP_PAIRING_NAME);
    if (!traces->by_position)
        return unlink(path.text) == 0 || errno == ENOENT ||
               hp_fail(error, "%s: %s", path.text, strerror(errno));
    hp_csv_out csv = {.output = hp_output_open(path.text, error)};
    if (!csv.output)
        return false;
    hp_csv_out_row(&csv, (const char *const[]){"kernel_id", "trace"}, 2);
    for (size_t i = 0; i < launches->names.count; i++) {
        hp_csv_out_unsigned(&csv, i + 1);
        hp_csv_out_text(&csv, traces->list.lines.items[traces->line_of.items[i]].text);
        hp_csv_out_end_row(&csv);
    }
    return hp_output_close(csv.output, true, error);
}

void hp_traces_free(hp_traces *traces) {
    hp_list_free(&traces->list);
    hp_vec_free(&traces->line_of);
    hp_vec_free(&traces->times);
}

static uint64_t number_of(const hp_traces *traces, size_t launch) {
    if (!traces || !traces->by_position)
        return launch + 1;
    return hp_trace_number(
        hp_cell_of(traces->list.lines.items[traces->line_of.items[launch]].text));
}

char *hp_kernel_range(const hp_selection *selection, hp_warm warm, const hp_traces *traces) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return NULL;
    const hp_cluster *clusters = selection->clusters.items;
    size_t lead = warm == HP_WARM_PREDECESSOR;
    for (size_t i = 0; i < selection->clusters.count; i++) {
        size_t launch = clusters[i].representative;
        uint64_t first = number_of(traces, launch > 0 ? launch - lead : 0);
        uint64_t last = number_of(traces, launch);
        (void)fprintf(out, "%s%" PRIu64, i > 0 ? " " : "", first);
        for (; i + 1 < selection->clusters.count; i++) {
            uint64_t next = number_of(traces, clusters[i + 1].representative);
            if (next <= last || next > last + 1 + lead)
                break;
            last = next;
        }
        if (last != first)
            (void)fprintf(out, "%c%" PRIu64, last > first ? '-' : ' ', last);
    }
    if (fclose(out) == 0)
        return text;
    free(text);
    return NULL;
}
