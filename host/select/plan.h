/* What each column of a table of launches is used for. */
#ifndef HP_HOST_SELECT_PLAN_H
#define HP_HOST_SELECT_PLAN_H

#include "host/select/kinds.h"
#include "host/select/launches.h"

/* A zeroed value is empty. Free it even after a failure. It borrows the table's values. */
typedef struct {
    HP_VEC(hp_column) columns;    /* as in the table */
    HP_VEC(bool) ignored;         /* likewise */
    HP_VEC(hp_column_kind) kinds; /* likewise */
    HP_VEC(hp_column) features;   /* the columns that are not ignored */
    size_t cost;                  /* the durations, else a count of instructions, else HP_NONE */
    size_t wanted_score;          /* the column asked for, or the default */
    size_t score;                 /* that one, or if it is constant the first feature that is not */
} hp_plan;

/* `score` is a column's name and `ignore` is names joined by commas; either may be NULL. An
 * unknown name is an error that lists the columns. The table has at least one launch. */
bool hp_plan_make(const hp_launches *launches, const char *score, const char *ignore, hp_plan *plan,
                  hp_error *error);

/* A launch's share of what all `count` cost, with `launch_cost` added to each. Without a cost
 * column they all cost the same. */
double hp_plan_cost_share(const hp_plan *plan, size_t launch, size_t count, double launch_cost);

void hp_plan_free(hp_plan *plan);

#endif
