/* What `select` reports: the chosen launches, the speed-up and every column's error. */
#ifndef HP_HOST_SELECT_SUMMARY_H
#define HP_HOST_SELECT_SUMMARY_H

#include "host/base/output.h"
#include "host/select/pks.h"
#include "host/select/plan.h"

typedef struct {
    const hp_launches *launches;
    const hp_plan *plan;
    const hp_selection *selection;
    const hp_pks_details *details;
    uint64_t seed;
} hp_selection_summary;

void hp_selection_print(const hp_selection_summary *summary, hp_output *output);
void hp_selection_write_json(const hp_selection_summary *summary, hp_output *output);

#endif
