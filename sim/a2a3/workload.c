/* Tells the forms of workload apart, and applies the settings that are common to them. */
#include "sim/a2a3/workload.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "host/base/json_in.h"
#include "host/formats/a2a3/a2a3.h"
#include "host/formats/readers.h"
#include "sim/a2a3/builtin/builtin.h"

enum {
    DEFAULT_THREADS = 3,
    HEAD_BYTES = 1 << 20,
};

static const struct {
    const char *name;
    const hp_sim_workload *workload;
} builtins[] = {
    {"vector", &hp_vector_workload},
    {"bgemm", &hp_bgemm_workload},
    {"paged-attention", &hp_paged_attention_workload},
    {"empty", &hp_empty_workload},
};

bool hp_workload_warn(hp_workload_program *program, hp_error *error, const char *format, ...) {
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int size = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (size >= 0 && hp_vec_push(&program->warnings, text))
        return true;
    if (size >= 0)
        free(text);
    return hp_fail_memory(error);
}

static bool is_json_workload(const uint8_t *head, size_t size) {
    static const char *const keys[] = {"ops", "buffers", "block_dim", "kernel_records"};
    for (size_t i = 0; i < HP_COUNT(keys); i++)
        if (hp_json_head_has(head, size, 1, keys[i]))
            return true;
    return false;
}

static bool load_file(hp_workload_program *program, const char *path, hp_error *error) {
    const uint8_t *head = NULL;
    size_t size = 0;
    hp_input *input = hp_a2a3_open_input(path, error);
    bool readable = input && hp_input_peek(input, HEAD_BYTES, &head, &size, error);
    if (readable && is_json_workload(head, size))
        return hp_workload_from_json(program, input, error);
    if (!readable) {
        hp_input_close(input);
        return false;
    }
    hp_trace *trace = hp_trace_open_input(input, error);
    if (!trace)
        hp_error_prefix(error, "no JSON object with \"ops\", and no capture to replay");
    return trace && hp_workload_from_trace(program, trace, error);
}

static bool load_any(hp_workload_program *program, const hp_a2a3_settings *settings,
                     hp_error *error) {
    const char *name = hp_a2a3_text(settings, settings->workload);
    for (size_t i = 0; i < HP_COUNT(builtins); i++)
        if (strcmp(name, builtins[i].name) == 0)
            return hp_workload_from_c(program, builtins[i].workload, settings, error);
    if (strcmp(name, "-") != 0 && access(name, F_OK) != 0)
        return hp_fail(error,
                       "\"%s\" is no file, and none of the built-in workloads: vector, bgemm, "
                       "paged-attention, empty",
                       name);
    /* By name and not by content: opening what passes for a capture must never run its code. */
    const char *ending = strrchr(name, '.');
    if (ending && strcmp(ending, ".so") == 0)
        return hp_workload_from_library(program, name, settings, error);
    if (ending && strcmp(ending, ".c") == 0)
        return hp_fail(error,
                       "%s: a workload in C is built first: cc -shared -fPIC -I hilprof/include "
                       "FILE.c -o FILE.so, then hilprof sim FILE.so",
                       name);
    return load_file(program, name, error);
}

static bool learn_costs(hp_workload_program *program, const char *path, hp_error *error) {
    hp_trace *trace = hp_trace_open(path, error);
    bool ok = trace && hp_kernels_learn_costs(&program->kernels, trace, error);
    for (size_t i = 0; ok && i < trace->warnings.count; i++)
        ok = hp_workload_warn(program, error, "%s", hp_trace_text(trace, trace->warnings.items[i]));
    hp_trace_close(trace);
    return ok;
}

static bool has_functions(const hp_kernels *kernels) {
    for (size_t id = 0; id < kernels->by_id.count; id++)
        if (kernels->by_id.items[id].run)
            return true;
    return false;
}

static bool apply_costs(hp_workload_program *program, const hp_a2a3_settings *settings,
                        hp_error *error) {
    if (settings->time_kernels && settings->costs)
        return hp_fail(error, "give either --time-kernels or --costs");
    if (settings->time_kernels && !has_functions(&program->kernels))
        return hp_fail(error, "--time-kernels needs a workload in C whose kernels have functions");
    for (size_t i = 0; i < settings->speedups.count; i++) {
        const hp_a2a3_speedup *speedup = &settings->speedups.items[i];
        if (!hp_kernels_speed_up(&program->kernels, hp_a2a3_text(settings, speedup->kernel),
                                 speedup->factor, error))
            return false;
    }
    return !settings->costs || learn_costs(program, hp_a2a3_text(settings, settings->costs), error);
}

static uint32_t first_given(uint64_t setting, uint32_t own, uint32_t otherwise) {
    if (setting)
        return (uint32_t)setting;
    return own ? own : otherwise;
}

bool hp_workload_load(hp_workload_program *program, const hp_a2a3_settings *settings,
                      hp_error *error) {
    if (!load_any(program, settings, error))
        return false;
    if (settings->size && !program->has_size)
        return hp_fail(error, "--size needs a built-in workload or one in C");
    program->block_dim = first_given(settings->block_dim, program->block_dim, HP_A2A3_MAX_CLUSTERS);
    program->aicpu_threads =
        first_given(settings->aicpu_threads, program->aicpu_threads, DEFAULT_THREADS);
    return apply_costs(program, settings, error);
}

void hp_workload_free(hp_workload_program *program) {
    if (program->free)
        program->free(program->state);
    for (size_t i = 0; i < program->warnings.count; i++)
        free(program->warnings.items[i]);
    hp_vec_free(&program->warnings);
    hp_kernels_free(&program->kernels);
}
