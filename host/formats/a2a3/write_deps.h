/* The deps.json of an export. Generation G names a run's kernel only through its task, so every
 * task that ran is listed, whether or not the trace describes it. */
#ifndef HP_HOST_A2A3_WRITE_DEPS_H
#define HP_HOST_A2A3_WRITE_DEPS_H

#include "host/formats/a2a3/plan.h"

typedef struct {
    hp_trace_task task;
    hp_a2a3_tally tally;
    hp_text shape; /* of its first run */
    bool has_runs;
    bool inferred;
} hp_a2a3_listed_task;

/* A zeroed list is empty. */
typedef struct {
    HP_VEC(hp_a2a3_listed_task) tasks;
    hp_map by_id;
} hp_a2a3_task_list;

bool hp_a2a3_list_tasks(hp_a2a3_plan *plan, hp_a2a3_task_list *list, hp_error *error);
void hp_a2a3_task_list_free(hp_a2a3_task_list *list);

/* Whether a reader gets the run's kernel and shape from its task. */
bool hp_a2a3_task_implies(const hp_a2a3_plan *plan, const hp_a2a3_task_list *list,
                          const hp_span *run);

void hp_a2a3_write_deps(const hp_a2a3_plan *plan, const hp_a2a3_task_list *list, hp_output *output);

#endif
