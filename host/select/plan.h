/* What each column of a table of launches is used for. */
#ifndef HP_HOST_SELECT_PLAN_H
#define HP_HOST_SELECT_PLAN_H

#include "host/select/column.h"
#include "host/select/launches.h"

/* A zeroed value is empty. Free it even after a failure. It borrows the table's values. */
typedef struct {
    HP_VEC(hp_column) columns;  /* as in the table */
    HP_VEC(bool) ignored;       /* likewise */
    HP_VEC(hp_column) features; /* the columns that are not ignored */
    size_t wanted_score;        /* the column asked for, or the default */
    size_t score;               /* that one, or if it is constant the first feature that is not */
} hp_plan;

/* `score` is a column's name and `ignore` is names joined by commas; either may be NULL. An
 * unknown name is an error that lists the columns. The table has at least one launch. */
bool hp_plan_make(const hp_launches *launches, const char *score, const char *ignore, hp_plan *plan,
                  hp_error *error);

void hp_plan_free(hp_plan *plan);

#endif
