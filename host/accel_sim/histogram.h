/* A selection's clusters as plots in one HTML file, which needs no script and no network. */
#ifndef HP_HOST_ACCEL_SIM_HISTOGRAM_H
#define HP_HOST_ACCEL_SIM_HISTOGRAM_H

#include "host/select/launches.h"
#include "host/select/selection.h"

/* Plots each cluster's launches, and their time or else their instructions if the table has any. */
bool hp_histogram_write(const char *path, const char *title, const hp_selection *selection,
                        const hp_launches *launches, hp_error *error);

#endif
