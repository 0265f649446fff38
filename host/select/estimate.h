/* A whole-run total from the representatives' results, with its 95% interval if there is one. */
#ifndef HP_HOST_SELECT_ESTIMATE_H
#define HP_HOST_SELECT_ESTIMATE_H

#include "host/base/error.h"
#include "host/select/selection.h"

typedef struct {
    double total;
    bool has_interval; /* the clusters have strata, or every launch was taken */
    double low;        /* NaN if there is none */
    double high;
} hp_estimate;

/* `values` has one finite result for each cluster, in their order. It fails only for memory. The
 * interval covers the error of sampling, not a simulator's own or that of cold caches. */
bool hp_estimate_total(const hp_selection *selection, const double *values, hp_estimate *estimate,
                       hp_error *error);

#endif
