#include "host/select/join.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "host/base/cell.h"
#include "host/clock/ticks.h"
#include "host/formats/gpu.h"

static size_t first_joinable(const hp_launches *launches) {
    return launches->names.count - launches->joinable;
}

static bool has_values(const hp_launch_column *column, size_t launch_count) {
    return column->missing - column->missing_before_last < launch_count;
}

/* The values of the last `count` launches, or NULL if they have none. */
static const double *last_values(const hp_launches *launches, size_t count, const char *name) {
    uint32_t index = hp_launches_find_column(launches, name, strlen(name));
    if (index == HP_NONE || !has_values(&launches->columns.items[index], count))
        return NULL;
    return launches->columns.items[index].values.items + (launches->names.count - count);
}

static bool is_geometry(const char *name) {
    for (size_t i = 0; i < HP_GPU_SIZES; i++)
        if (strcmp(name, hp_gpu_size_keys[i]) == 0)
            return true;
    return false;
}

static size_t count_metrics(const hp_launches *launches, size_t launch_count) {
    size_t count = 0;
    for (size_t i = 0; i < launches->columns.count; i++)
        count += has_values(&launches->columns.items[i], launch_count) &&
                 !is_geometry(launches->columns.items[i].name);
    return count;
}

static size_t count_common_metrics(const hp_launches *launches, const hp_launches *part) {
    size_t count = 0;
    for (size_t i = 0; i < part->columns.count; i++) {
        const hp_launch_column *column = &part->columns.items[i];
        count += has_values(column, part->names.count) && !is_geometry(column->name) &&
                 last_values(launches, launches->joinable, column->name);
    }
    return count;
}

/* Says how the launches differ, if they do. */
static bool differ(const hp_launches *launches, const hp_launches *part, char *how, size_t size) {
    size_t count = part->names.count;
    if (count != launches->joinable)
        return snprintf(how, size, "it has %zu launches and not %zu", count, launches->joinable) >
               0;
    for (size_t i = 0; i < count; i++) {
        const char *before = hp_launch_name(launches, first_joinable(launches) + i);
        const char *name = hp_launch_name(part, i);
        if (strcmp(name, before) != 0)
            return snprintf(how, size, "launch %zu is \"%s\" and not \"%s\"", i + 1,
                            hp_cell_show(hp_cell_of(name)).text,
                            hp_cell_show(hp_cell_of(before)).text) > 0;
    }
    for (size_t key = 0; key < HP_GPU_SIZES; key++) {
        const double *before = last_values(launches, count, hp_gpu_size_keys[key]);
        const double *sizes = last_values(part, count, hp_gpu_size_keys[key]);
        for (size_t i = 0; before && sizes && i < count; i++)
            if (sizes[i] != before[i])
                return snprintf(how, size, "launch %zu has a %s of %.0f and not %.0f", i + 1,
                                hp_gpu_size_keys[key], sizes[i], before[i]) > 0;
    }
    return false;
}

bool hp_join_decide(const hp_launches *launches, const hp_launches *part, hp_trace *trace,
                    bool *joins, hp_error *error) {
    const char *path = hp_trace_path(trace);
    *joins = part->names.count == 0;
    if (*joins)
        return true;
    size_t before = count_metrics(launches, launches->joinable);
    size_t own = count_metrics(part, part->names.count);
    size_t common = count_common_metrics(launches, part);
    char how[256];
    if (!differ(launches, part, how, sizeof how)) {
        *joins = own == 0 || common < own || common < before;
        return *joins || hp_trace_warn(trace, error,
                                       "%s: the same launches and metrics as the file before; "
                                       "they count as further launches",
                                       path);
    }
    if (common == own)
        return true;
    if (common == 0)
        return hp_fail(error,
                       "%s: it has other metrics than the file before, but cannot be joined with "
                       "it: %s; profile the same launches for each metric",
                       path, how);
    return hp_trace_warn(trace, error,
                         "%s: not joined with the file before, since %s; its launches count as "
                         "further ones",
                         path, how);
}

static void derive_durations(hp_launches *launches) {
    size_t count = launches->joinable;
    hp_launch_column *column = &launches->columns.items[HP_DURATION_COLUMN];
    for (size_t pair = 0; pair < HP_NCU_CLOCKS && !has_values(column, count); pair++) {
        const double *cycles = last_values(launches, count, hp_ncu_clocks[pair].cycles);
        const double *rates = last_values(launches, count, hp_ncu_clocks[pair].cycles_per_second);
        for (size_t i = 0; cycles && rates && i < count; i++) {
            double ns = round(cycles[i] * (double)HP_NS_PER_S / rates[i]);
            if (isfinite(ns) && ns > 0) {
                column->values.items[first_joinable(launches) + i] = ns;
                column->missing--;
            }
        }
    }
}

void hp_join(hp_launches *launches, const hp_launches *part) {
    size_t count = part->names.count;
    if (count == 0)
        return;
    for (size_t i = 0; i < part->columns.count; i++) {
        const hp_launch_column *from = &part->columns.items[i];
        hp_launch_column *to =
            &launches->columns
                 .items[hp_launches_find_column(launches, from->name, strlen(from->name))];
        if (has_values(to, count))
            continue;
        memcpy(to->values.items + first_joinable(launches), from->values.items,
               count * sizeof(double));
        to->missing = to->missing_before_last + from->missing;
    }
    derive_durations(launches);
}
