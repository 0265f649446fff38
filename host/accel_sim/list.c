#include "host/accel_sim/list.h"

#include <inttypes.h>

enum {
    MAX_HEADER_LINES = 64
};

static bool add_line(hp_list *list, const hp_lines *lines, hp_error *error) {
    hp_cell line = lines->line;
    if (memchr(line.text, '\0', line.size))
        return hp_fail(error, "%s:%" PRIu64 ": this is not text, so it is no list of traces",
                       hp_input_path(lines->input), lines->number);
    bool is_trace = hp_starts_with(line, "kernel");
    if (!is_trace && !hp_starts_with(line, "Memcpy")) {
        list->ignored += line.size > 0;
        return true;
    }
    hp_text text = hp_strings_add(&list->texts, line.text, line.size);
    list->trace_count += is_trace;
    return (text != HP_NONE &&
            hp_vec_push(&list->lines,
                        (hp_list_line){hp_strings_get(&list->texts, text), is_trace})) ||
           hp_fail_memory(error);
}

bool hp_list_read(const char *path, hp_list *list, hp_error *error) {
    hp_lines lines = {.input = hp_input_open(path, error)};
    if (!lines.input)
        return false;
    bool ok = true;
    while (ok && (ok = hp_lines_next(&lines, error)) && !lines.ended)
        ok = add_line(list, &lines, error);
    hp_input_close(lines.input);
    return ok;
}

void hp_list_write(const hp_list *list, const uint8_t *times, bool flat, hp_output *output) {
    size_t end = list->lines.count;
    while (end > 0 && times[end - 1] == 0)
        end--;
    for (size_t i = 0; i < end; i++) {
        const hp_list_line *line = &list->lines.items[i];
        for (int left = line->is_trace ? times[i] : 1; left > 0; left--)
            hp_output_format(output, "%s\n",
                             flat && line->is_trace ? hp_path_name(line->text) : line->text);
    }
}

void hp_list_free(hp_list *list) {
    hp_vec_free(&list->lines);
    hp_strings_free(&list->texts);
}

/* Reads "x,y,z)". */
static uint64_t product_of(hp_cell sizes) {
    uint64_t product = 1;
    uint64_t size = 0;
    do {
        if (!hp_take_count(&sizes, &size))
            return 0;
        product *= size;
    } while (hp_take_prefix(&sizes, ","));
    return hp_starts_with(sizes, ")") ? product : 0;
}

bool hp_trace_header_read(const char *path, hp_trace_header *header, hp_error *error) {
    *header = (hp_trace_header){0};
    hp_lines lines = {.input = hp_input_open(path, error)};
    if (!lines.input)
        return false;
    bool ok = true;
    while (ok && !(header->name && header->blocks) && lines.number < MAX_HEADER_LINES &&
           (ok = hp_lines_next(&lines, error)) && lines.terminated) {
        hp_cell line = lines.line;
        if (!header->name && hp_take_prefix(&line, "-kernel name = "))
            ok = (header->name = strndup(line.text, line.size)) || hp_fail_memory(error);
        else if (hp_take_prefix(&line, "-grid dim = ("))
            header->blocks = product_of(line);
    }
    hp_input_close(lines.input);
    return header->name || (ok && hp_fail(error, "%s: no \"-kernel name\" line", path));
}
