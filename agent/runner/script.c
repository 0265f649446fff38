#include "agent/runner/script.h"

#include <ctype.h>
#include <errno.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "agent/child.h"
#include "host/accel_sim/text.h"
#include "host/base/output.h"

static void append(hp_script *script, const char *text, size_t size) {
    size_t count = script->text.count;
    if (!hp_vec_reserve(&script->text, count + size + 1) || !script->text.items) {
        script->out_of_memory = true;
        return;
    }
    memcpy(script->text.items + count, text, size);
    script->text.count += size;
    script->text.items[script->text.count] = '\0';
}

static void append_word(hp_script *script, const char *word) {
    bool plain = *word != '\0';
    for (const char *at = word; *at; at++)
        plain &= isalnum((uint8_t)*at) || strchr("/._-+,:", *at);
    append(script, "'", !plain);
    for (; *word; word++)
        if (*word == '\'')
            append(script, "'\\''", 4);
        else
            append(script, word, 1);
    append(script, "'", !plain);
}

void hp_script_put(hp_script *script, const char *pattern, const char *const *words) {
    for (; *pattern; pattern++)
        if (*pattern == '@' && words)
            append_word(script, *words++);
        else
            append(script, pattern, 1);
}

void hp_script_depend(hp_script *script, const char *path) {
    struct stat status = {0};
    (void)stat(path, &status);
    hp_path line =
        hp_path_format("# %s: %lld bytes, changed at %lld.%09ld\n",
                       hp_cell_show(hp_cell_of(hp_path_name(path))).text, (long long)status.st_size,
                       (long long)status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
    append(script, line.text, strlen(line.text));
}

bool hp_script_run(const hp_script *script, const char *step, hp_error *error) {
    if (script->out_of_memory)
        return hp_fail_memory(error);
    char *const argv[] = {"/bin/sh", "-c", "exec >&2; eval \"$1\"", "sh", script->text.items, NULL};
    char no_startup_file[] = "ENV=";
    hp_child child;
    bool ok = hp_child_start_in_foreground(&child, argv, no_startup_file, error);
    if (ok) {
        siginfo_t end = {0};
        while (waitid(P_PID, (id_t)child.pid, &end, WEXITED | WNOWAIT) != 0 && errno == EINTR) {
        }
        ok = hp_child_end(&child, 0, error) &&
             (end.si_code == CLD_EXITED || hp_fail_link(error, "the program was interrupted"));
    }
    if (!ok)
        hp_error_prefix(error, "%s", step);
    return ok;
}

bool hp_script_save(const hp_script *script, const char *path, hp_error *error) {
    if (script->out_of_memory)
        return hp_fail_memory(error);
    hp_output *output = hp_output_open(path, error);
    if (!output)
        return false;
    hp_output_write(output, script->text.items, script->text.count);
    return hp_output_close(output, true, error);
}

bool hp_script_is_saved(const hp_script *script, const char *path) {
    hp_error absent;
    hp_input *input = hp_input_open_binary(path, &absent);
    if (!input)
        return false;
    bool same = !script->out_of_memory;
    const uint8_t *bytes = NULL;
    size_t size = 0;
    size_t at = 0;
    while (same && (same = hp_input_peek(input, 1, &bytes, &size, &absent)) && size > 0) {
        same = size <= script->text.count - at && memcmp(bytes, script->text.items + at, size) == 0;
        hp_input_skip(input, size);
        at += size;
    }
    hp_input_close(input);
    return same && at == script->text.count;
}

void hp_script_free(hp_script *script) {
    hp_vec_free(&script->text);
}
