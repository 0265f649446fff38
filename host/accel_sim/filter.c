#include "host/accel_sim/filter.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "host/select/folder.h"

/* A file system that cannot sync says EINVAL. */
static bool sync_path(const char *path, hp_error *error) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    bool ok = (descriptor >= 0 && (fsync(descriptor) == 0 || errno == EINVAL)) ||
              hp_fail(error, "%s: %s", path, strerror(errno));
    if (descriptor >= 0)
        close(descriptor);
    return ok;
}

static bool copy_file(const char *from, const char *to, hp_error *error) {
    hp_input *input = hp_input_open_binary(from, error);
    hp_output *output = input ? hp_output_open(to, error) : NULL;
    bool ok = output != NULL;
    const uint8_t *bytes = NULL;
    size_t size = 0;
    while (ok && (ok = hp_input_peek(input, 1, &bytes, &size, error)) && size > 0) {
        hp_output_write(output, bytes, size);
        hp_input_skip(input, size);
    }
    if (input)
        hp_input_close(input);
    return hp_output_close(output, ok, error);
}

static bool replace_list(hp_traces *traces, hp_error *error) {
    const char *folder = traces->folder.text;
    hp_path current = hp_path_in(folder, HP_LIST_NAME);
    hp_path saved = hp_path_in(folder, HP_SAVED_LIST_NAME);
    if (!traces->is_saved && !(copy_file(current.text, saved.text, error) &&
                               sync_path(saved.text, error) && sync_path(folder, error)))
        return false;
    traces->is_saved = true;
    if (!hp_output_spares(current.text, saved.text, error))
        return false;
    /* Writing through a link would filter the list of the folder that it leads to. */
    struct stat status;
    if (lstat(current.text, &status) == 0 && S_ISLNK(status.st_mode) && unlink(current.text) != 0)
        return hp_fail(error, "%s: %s", current.text, strerror(errno));
    hp_output *output = hp_output_open(current.text, error);
    if (!output)
        return false;
    hp_list_write(&traces->list, traces->times.items, false, output);
    return hp_output_close(output, true, error) && sync_path(current.text, error) &&
           sync_path(folder, error);
}

static bool find_trace(const hp_traces *traces, size_t line, struct stat *status) {
    const hp_list_line *own = &traces->list.lines.items[line];
    return own->is_trace && stat(hp_path_in(traces->folder.text, own->text).text, status) == 0;
}

static bool delete_others(const hp_traces *traces, size_t *deleted, hp_error *error) {
    hp_map kept = {0};
    struct stat status;
    bool ok = true;
    for (size_t i = 0; ok && i < traces->times.count; i++)
        if (traces->times.items[i] > 0 && find_trace(traces, i, &status))
            ok = hp_map_put(&kept, status.st_ino, 1) || hp_fail_memory(error);
    for (size_t i = 0; ok && i < traces->times.count; i++) {
        const char *name = traces->list.lines.items[i].text;
        if (traces->times.items[i] > 0 || strchr(name, '/') || !strstr(name, ".trace") ||
            !find_trace(traces, i, &status) || !S_ISREG(status.st_mode) ||
            hp_map_get(&kept, status.st_ino) != HP_NONE)
            continue;
        hp_path path = hp_path_in(traces->folder.text, name);
        ok = unlink(path.text) == 0 || hp_fail(error, "%s: %s", path.text, strerror(errno));
        *deleted += ok;
    }
    hp_map_free(&kept);
    return ok;
}

bool hp_traces_filter(hp_traces *traces, size_t *deleted, hp_error *error) {
    return replace_list(traces, error) && (!deleted || delete_others(traces, deleted, error));
}

static bool select_and_filter(const hp_select_options *options, const hp_filter_options *filter,
                              hp_traces *traces, hp_select_result *selected,
                              hp_filter_result *filtered, hp_error *error) {
    hp_select_options unsaved = *options;
    unsaved.folder = NULL;
    return hp_traces_open(filter->folder, traces, filter->warn, error) &&
           hp_select(&unsaved, selected, error) &&
           hp_traces_pair(traces, &selected->launches, &selected->selection, filter->warm,
                          filter->warn, error) &&
           hp_selection_save(options->folder, &selected->selection, &selected->launches, error) &&
           hp_traces_save_pairing(traces, &selected->launches, options->folder, error) &&
           hp_traces_filter(traces, filter->delete_others ? &filtered->deleted : NULL, error);
}

/* Nsight Compute and the tracer count launches alike. */
static bool can_be_traced(const hp_launches *launches) {
    static const char column[] = "total_insts";
    return launches->joinable > 0 ||
           hp_launches_find_column(launches, column, sizeof column - 1) != HP_NONE;
}

bool hp_select_traces(const hp_select_options *options, const hp_filter_options *filter,
                      hp_select_result *selected, hp_filter_result *filtered, hp_error *error) {
    if (filter->delete_others && !filter->folder)
        return hp_fail(error, "--sample-delete needs --traces DIR");
    hp_path pairing = hp_path_in(options->folder, HP_PAIRING_NAME);
    for (size_t i = 0; i < options->file_count; i++)
        if (!hp_selection_spares(options->folder, options->files[i], error) ||
            !hp_output_spares(pairing.text, options->files[i], error))
            return false;
    hp_traces traces = {0};
    bool ok =
        filter->folder
            ? select_and_filter(options, filter, &traces, selected, filtered, error)
            : hp_select(options, selected, error) &&
                  hp_traces_save_pairing(&traces, &selected->launches, options->folder, error);
    for (size_t i = 0; i < traces.times.count; i++)
        filtered->kept += traces.times.items[i] > 0;
    if (ok && (filter->folder || filter->warm || can_be_traced(&selected->launches)))
        ok = (filtered->range = hp_kernel_range(&selected->selection, filter->warm, &traces)) ||
             hp_fail_memory(error);
    hp_traces_free(&traces);
    return ok;
}

void hp_filter_print(const hp_filter_result *filtered, hp_output *output) {
    if (filtered->kept > 0)
        hp_output_format(output,
                         "\n" HP_LIST_NAME " now names %zu traces, and " HP_SAVED_LIST_NAME
                         " is the original.\n",
                         filtered->kept);
    if (filtered->deleted > 0)
        hp_output_format(output, "Deleted %zu other traces.\n", filtered->deleted);
    if (filtered->range)
        hp_output_format(output, "\nTo trace only these launches:\nDYNAMIC_KERNEL_RANGE=\"%s\"\n",
                         filtered->range);
}
