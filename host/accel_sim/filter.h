/* The only code that changes a user's folder of traces. */
#ifndef HP_HOST_ACCEL_SIM_FILTER_H
#define HP_HOST_ACCEL_SIM_FILTER_H

#include "host/accel_sim/traces.h"
#include "host/select/select.h"

/* Makes kernelslist.g list the chosen traces, once the original is on disk as kernelslist.old.g.
 * With `deleted`, it then removes and counts the traces that the original names and that are not
 * chosen. It spares those in other folders, and any that a chosen trace is a link to. */
bool hp_traces_filter(hp_traces *traces, size_t *deleted, hp_error *error);

typedef struct {
    const char *folder; /* of traces, or NULL */
    hp_warm warm;
    bool delete_others;
    hp_warn *warn;
} hp_filter_options;

typedef struct {
    char *range; /* from malloc; NULL if the profile is not of a program that could be traced */
    size_t kept;
    size_t deleted;
} hp_filter_result;

/* hp_select(), and the filtering of a folder. Nothing is written unless the traces are the
 * profile's. Both results start zeroed. */
bool hp_select_traces(const hp_select_options *options, const hp_filter_options *filter,
                      hp_select_result *selected, hp_filter_result *filtered, hp_error *error);

/* What `select` adds to its report. */
void hp_filter_print(const hp_filter_result *filtered, hp_output *output);

#endif
