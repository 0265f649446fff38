#include "host/accel_sim/text.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>

enum {
    MAX_LINE_BYTES = 1 << 20
};

static size_t line_size(const uint8_t *bytes, size_t size) {
    size_t at = 0;
    while (at < size && bytes[at] != '\n' && bytes[at] != '\r')
        at++;
    return at;
}

bool hp_lines_next(hp_lines *lines, hp_error *error) {
    const uint8_t *bytes = NULL;
    size_t size = 0;
    size_t length = 0;
    for (size_t wanted = 2;; wanted = 2 * size) {
        if (!hp_input_peek(lines->input, wanted, &bytes, &size, error))
            return false;
        length = line_size(bytes, size);
        if (length + 1 < size || size < wanted || size >= MAX_LINE_BYTES)
            break;
    }
    lines->ended = size == 0;
    lines->terminated = length < size;
    lines->line = size ? hp_cell_trim((hp_cell){(const char *)bytes, length}) : hp_cell_of("");
    lines->number += !lines->ended;
    bool crlf = length + 1 < size && bytes[length] == '\r' && bytes[length + 1] == '\n';
    hp_input_skip(lines->input, length + lines->terminated + crlf);
    return true;
}

bool hp_contains(hp_cell cell, const char *part) {
    return memmem(cell.text, cell.size, part, strlen(part)) != NULL;
}

bool hp_take_prefix(hp_cell *cell, const char *prefix) {
    if (!hp_starts_with(*cell, prefix))
        return false;
    *cell = (hp_cell){cell->text + strlen(prefix), cell->size - strlen(prefix)};
    return true;
}

bool hp_take_count(hp_cell *cell, uint64_t *count) {
    uint64_t value = 0;
    size_t size = 0;
    for (; size < cell->size && isdigit((uint8_t)cell->text[size]); size++)
        if (__builtin_mul_overflow(value, 10, &value) ||
            __builtin_add_overflow(value, cell->text[size] - '0', &value))
            return false;
    if (size == 0)
        return false;
    *cell = (hp_cell){cell->text + size, cell->size - size};
    *count = value;
    return true;
}

hp_cell hp_trace_stem(hp_cell path) {
    const char *slash = memrchr(path.text, '/', path.size);
    const char *start = slash ? slash + 1 : path.text;
    size_t size = path.size - (size_t)(start - path.text);
    const char *dot = memchr(start, '.', size);
    return (hp_cell){start, dot ? (size_t)(dot - start) : size};
}

uint64_t hp_trace_number(hp_cell path) {
    hp_cell stem = hp_trace_stem(path);
    uint64_t number = 0;
    bool fits = hp_take_prefix(&stem, "kernel-") && hp_take_count(&stem, &number) &&
                (stem.size == 0 || hp_starts_with(stem, "-ctx_"));
    return fits ? number : 0;
}

hp_path hp_path_format(const char *format, ...) {
    hp_path path;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(path.text, sizeof path.text, format, arguments);
    va_end(arguments);
    return path;
}

const char *hp_path_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool hp_path_exists(const char *path) {
    struct stat status;
    return lstat(path, &status) == 0;
}
