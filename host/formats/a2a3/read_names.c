/* Kernel names, from the name map beside the capture. */
#include <inttypes.h>
#include <stdio.h>

#include "host/formats/a2a3/draft.h"
#include "host/formats/a2a3/folder.h"

static bool read_map(hp_a2a3_draft *draft, const hp_json *holder, hp_error *error) {
    const hp_json *names = NULL;
    if (!hp_json_object(holder, "callable_id_to_name", &names, error))
        return false;
    for (const hp_json *entry = names->first; entry; entry = entry->next) {
        hp_number func;
        hp_text name = 0;
        if (!hp_number_parse(entry->key, entry->key_size, '.', &func) || func.exponent != 0 ||
            func.negative || func.digits > INT32_MAX)
            return hp_json_fail(entry, error, "the key is no func_id");
        if (entry->type != HP_JSON_NULL && !hp_a2a3_read_text(draft, entry, NULL, &name, error))
            return false;
        if (name != 0 && !hp_map_put(&draft->names, func.digits, name))
            return hp_fail_memory(error);
    }
    return true;
}

bool hp_a2a3_read_names(hp_a2a3_draft *draft, hp_error *error) {
    if (hp_json_get(draft->notes, "callable_id_to_name"))
        return read_map(draft, draft->notes, error);
    hp_a2a3_files maps;
    hp_a2a3_find_beside(hp_trace_path(draft->trace), HP_A2A3_NAME_MAP_FILE, &maps);
    if (maps.count == 0)
        return true;
    hp_json_document *map = hp_json_read_file(maps.path, NULL, 0, error);
    bool ok = map && read_map(draft, &map->root, error);
    hp_json_free(map);
    return ok && (maps.count == 1 ||
                  hp_trace_warn(draft->trace, error,
                                "%s: the kernels' names come from here, and not from %s; move it "
                                "away if it belongs to another run",
                                maps.path, maps.other));
}

static bool find_name(hp_a2a3_draft *draft, uint32_t func, hp_text *name, hp_error *error) {
    *name = hp_map_get(&draft->names, func);
    if (*name != HP_NONE)
        return true;
    char text[32] = HP_A2A3_UNKNOWN_KERNEL;
    if (func != HP_NONE)
        (void)snprintf(text, sizeof text, "func_%" PRIu32, func);
    *name = hp_trace_intern(draft->trace, text, error);
    return (*name != HP_NONE && hp_map_put(&draft->names, func, *name)) || hp_fail_memory(error);
}

bool hp_a2a3_name_kernels(hp_a2a3_draft *draft, hp_error *error) {
    bool ok = true;
    for (size_t row = 0; ok && row < draft->run_count; row++)
        ok = find_name(draft, hp_a2a3_run(draft, row)->func, &hp_a2a3_run(draft, row)->name, error);
    for (size_t i = 0; i < draft->store->tasks.count; i++) {
        hp_trace_task *task = &draft->store->tasks.items[i];
        for (size_t slot = 0; ok && slot < HP_TRACE_TASK_KERNELS; slot++)
            if (task->funcs[slot] != HP_NONE)
                ok = find_name(draft, task->funcs[slot], &task->names[slot], error);
    }
    return ok;
}
