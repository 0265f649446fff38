#include "host/select/plan.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static const char PREFERRED_SCORE[] = "lts__t_sectors_op_write.sum";

static bool fail_unknown(const hp_launches *launches, const char *purpose, const char *name,
                         size_t size, hp_error *error) {
    enum {
        NAME_ROOM = 100,
        PROSE_ROOM = 100
    };
    char list[sizeof error->message - NAME_ROOM - PROSE_ROOM] = "";
    size_t used = 0;
    size_t listed = 0;
    for (; listed < launches->columns.count; listed++) {
        const char *column = launches->columns.items[listed].name;
        if (used + strlen(column) + sizeof ", " > sizeof list)
            break;
        used += (size_t)snprintf(list + used, sizeof list - used, "%s%s", used ? ", " : "", column);
    }
    char rest[32] = "";
    if (listed < launches->columns.count)
        (void)snprintf(rest, sizeof rest, " and %zu more", launches->columns.count - listed);
    return hp_fail(error, "no column \"%.*s\" to %s; the numeric columns are %s%s",
                   size < NAME_ROOM ? (int)size : NAME_ROOM, name, purpose, list, rest);
}

/* The column with the longest name that `list` starts with and a comma or the end follows. Names
 * may themselves hold commas. */
static uint32_t first_named(const hp_launches *launches, const char *list, size_t *size) {
    uint32_t column = HP_NONE;
    *size = strcspn(list, ",");
    for (size_t end = *size;; end += 1 + strcspn(list + end + 1, ",")) {
        uint32_t found = hp_launches_find_column(launches, list, end);
        if (found != HP_NONE) {
            column = found;
            *size = end;
        }
        if (list[end] == '\0')
            return column;
    }
}

static bool mark_ignored(const hp_launches *launches, const char *list, hp_plan *plan,
                         hp_error *error) {
    for (list += strspn(list, ", "); *list; list += strspn(list, ", ")) {
        size_t size = 0;
        uint32_t column = first_named(launches, list, &size);
        if (column == HP_NONE)
            return fail_unknown(launches, "ignore", list, size, error);
        plan->ignored.items[column] = true;
        list += size;
    }
    return true;
}

static bool describe_columns(const hp_launches *launches, hp_plan *plan, hp_error *error) {
    for (size_t i = 0; i < launches->columns.count; i++) {
        hp_column column =
            hp_column_describe(launches->columns.items[i].values.items, launches->names.count);
        hp_column_kind kind =
            hp_column_kind_of(launches->columns.items[i].name, &column, launches->names.count);
        if (!hp_vec_push(&plan->columns, column) || !hp_vec_push(&plan->kinds, kind) ||
            (!plan->ignored.items[i] && !hp_vec_push(&plan->features, column)))
            return hp_fail_memory(error);
    }
    return plan->features.count > 0 ||
           hp_fail(error, "every column is ignored, so nothing tells one launch from another");
}

static bool can_be_cost(const hp_plan *plan, size_t column) {
    return plan->kinds.items[column] == HP_KIND_COUNTER && plan->columns.items[column].total > 0;
}

/* Of several counts of instructions, the largest is the one that takes in the others. Those by
 * thread come last, since a simulator steps warps. */
static size_t find_cost(const hp_launches *launches, const hp_plan *plan) {
    if (can_be_cost(plan, HP_DURATION_COLUMN))
        return HP_DURATION_COLUMN;
    size_t cost = HP_NONE;
    double most = 0;
    bool by_warp = false;
    for (size_t i = 0; i < plan->columns.count; i++) {
        const char *name = launches->columns.items[i].name;
        if (!can_be_cost(plan, i) || !hp_counts_instructions(name))
            continue;
        double total = plan->columns.items[i].total / plan->columns.items[i].scale;
        bool warps = !strcasestr(name, "thread");
        if (warps == by_warp ? total > most : warps) {
            cost = i;
            most = total;
            by_warp = warps;
        }
    }
    return cost;
}

static bool find_score(const hp_launches *launches, const char *name, hp_plan *plan,
                       hp_error *error) {
    const char *sought = name ? name : PREFERRED_SCORE;
    uint32_t column = hp_launches_find_column(launches, sought, strlen(sought));
    if (name && column == HP_NONE)
        return fail_unknown(launches, "score on", name, strlen(name), error);
    bool usable = name || (column != HP_NONE && !plan->ignored.items[column]);
    size_t fallback = plan->cost == HP_NONE ? HP_DURATION_COLUMN : plan->cost;
    plan->wanted_score = usable ? column : fallback;
    return true;
}

/* Every selection projects a constant column perfectly, so such a column cannot choose k. */
static size_t usable_score(const hp_plan *plan) {
    if (!plan->columns.items[plan->wanted_score].varies)
        for (size_t i = 0; i < plan->columns.count; i++)
            if (plan->columns.items[i].varies && !plan->ignored.items[i])
                return i;
    return plan->wanted_score;
}

bool hp_plan_make(const hp_launches *launches, const char *score, const char *ignore, hp_plan *plan,
                  hp_error *error) {
    *plan = (hp_plan){0};
    if (!hp_vec_resize(&plan->ignored, launches->columns.count))
        return hp_fail_memory(error);
    if (!mark_ignored(launches, ignore ? ignore : "", plan, error) ||
        !describe_columns(launches, plan, error))
        return false;
    plan->cost = find_cost(launches, plan);
    if (!find_score(launches, score, plan, error))
        return false;
    plan->score = usable_score(plan);
    return true;
}

double hp_plan_cost_share(const hp_plan *plan, size_t launch, size_t count, double launch_cost) {
    if (plan->cost == HP_NONE)
        return 1 / (double)count;
    const hp_column *cost = &plan->columns.items[plan->cost];
    double fixed = fmin(launch_cost * cost->scale, DBL_MAX / UINT32_MAX / 2);
    return (cost->values[launch] * cost->scale + fixed) / (cost->total + fixed * (double)count);
}

void hp_plan_free(hp_plan *plan) {
    hp_vec_free(&plan->kinds);
    hp_vec_free(&plan->columns);
    hp_vec_free(&plan->ignored);
    hp_vec_free(&plan->features);
}
