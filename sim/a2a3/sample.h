/* The results of a selection's representatives, taken as their kernel runs start. Kernel ids count
 * runs in that order, so what is measured must not move the simulated clock. */
#ifndef HP_SIM_A2A3_SAMPLE_H
#define HP_SIM_A2A3_SAMPLE_H

#include "host/select/launches.h"
#include "host/select/selection.h"

/* A zeroed value is empty. Free it even after a failure. */
typedef struct {
    const char *folder; /* borrowed */
    hp_selection selection;
    hp_launches launches;
    HP_VEC(double) durations_us; /* by cluster, for those that have run */
    size_t runs;
    size_t modelled;    /* representatives with no function to time */
    size_t first_stray; /* the id of the first run that is not the selection's kernel, or 0 */
    const char *stray_name;
} hp_sample;

bool hp_sample_load(hp_sample *sample, const char *folder, hp_error *error);

/* Counts a run, and says whether it is a representative. If so, hp_sample_add() comes next. The
 * name must outlast the sample's saving. */
bool hp_sample_next(hp_sample *sample, const char *name);
void hp_sample_add(hp_sample *sample, double duration_us, bool timed);

/* Writes the folder's results.csv. Fails if the runs were not the selection's launches. */
bool hp_sample_save(const hp_sample *sample, hp_error *error);

void hp_sample_free(hp_sample *sample);

#endif
