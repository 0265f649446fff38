#include "host/accel_sim/split.h"

#include "host/accel_sim/log.h"
#include "host/base/output.h"

enum {
    FACTS,
    ACCESSES,
    EVERYTHING,
    FILE_COUNT
};

static const char *const endings[FILE_COUNT] = {"sim.log", "sim_cache.log", "sim_verbose.log"};

static bool sort_line(void *context, hp_log_line kind, const hp_lines *lines, hp_error *error) {
    hp_output **outputs = context;
    const bool wanted[FILE_COUNT] = {
        [FACTS] = kind == HP_LOG_LINE_KERNEL || kind == HP_LOG_LINE_FACT,
        [ACCESSES] = kind == HP_LOG_LINE_KERNEL || kind == HP_LOG_LINE_ACCESS,
        [EVERYTHING] = outputs[EVERYTHING] != NULL,
    };
    for (size_t i = 0; i < FILE_COUNT; i++) {
        if (!wanted[i])
            continue;
        hp_output_write(outputs[i], lines->line.text, lines->line.size);
        hp_output_char(outputs[i], '\n');
        if (!hp_output_check(outputs[i], error))
            return false;
    }
    return true;
}

static bool split_one(const char *path, hp_output **outputs, hp_error *error) {
    hp_input *input = hp_input_open(path, error);
    if (!input)
        return false;
    bool exited = false;
    bool ok = hp_log_read(input, &(hp_log_visitor){outputs, NULL, sort_line}, &exited, error);
    hp_input_close(input);
    return ok;
}

bool hp_log_split(const char *const *paths, size_t count, const char *base, bool verbose,
                  hp_error *error) {
    hp_output *outputs[FILE_COUNT] = {0};
    size_t used = verbose ? FILE_COUNT : EVERYTHING;
    bool ok = true;
    for (size_t i = 0; ok && i < used; i++) {
        outputs[i] = hp_output_open(hp_path_format("%s.%s", base, endings[i]).text, error);
        ok = outputs[i] != NULL;
    }
    for (size_t i = 0; ok && i < count; i++)
        ok = split_one(paths[i], outputs, error);
    for (size_t i = 0; i < used; i++)
        ok = hp_output_close(outputs[i], ok, error);
    return ok;
}
