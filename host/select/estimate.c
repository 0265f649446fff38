#include "host/select/estimate.h"

#include <math.h>

typedef struct {
    double draws;
    double launches;
    double total;    /* of weight x value */
    double mass;     /* of weight x size */
    double residual; /* the squares of what size does not explain of each weight x value */
    double expected; /* the same, as the spread foretells it */
} stratum;

typedef HP_VEC(stratum) strata;

/* The 97.5% point of Student's t, within 1% from 2 degrees of freedom on. */
static double student_t(double freedom) {
    return 1.96 + (2.372 + (2.823 + 3.6 / freedom) / freedom) / freedom;
}

static bool gather(const hp_selection *selection, const double *values, double scale, strata *all) {
    for (size_t i = 0; i < selection->clusters.count; i++) {
        const hp_cluster *cluster = &selection->clusters.items[i];
        if (cluster->stratum >= all->count && !hp_vec_resize(all, (size_t)cluster->stratum + 1))
            return false;
        stratum *own = &all->items[cluster->stratum];
        own->draws++;
        own->launches = cluster->stratum_launches;
        own->total += cluster->weight * (values[i] * scale);
        own->mass += cluster->weight * cluster->size;
    }
    for (size_t i = 0; i < selection->clusters.count; i++) {
        const hp_cluster *cluster = &selection->clusters.items[i];
        stratum *own = &all->items[cluster->stratum];
        double fitted = cluster->weight * cluster->size / own->mass * own->total;
        own->residual += pow(cluster->weight * (values[i] * scale) - fitted, 2);
        own->expected += pow(cluster->spread * fitted, 2);
    }
    return true;
}

/* Each stratum's variance is that of its draws, with the spread counted as one more of them. */
static double half_width(const strata *all) {
    double variance = 0;
    double doubt = 0;
    for (size_t i = 0; i < all->count; i++) {
        const stratum *own = &all->items[i];
        if (own->draws == 0)
            continue;
        double part =
            (1 - own->draws / own->launches) * (own->residual + own->expected / own->draws);
        variance += part;
        doubt += part * part / (own->draws + 1);
    }
    return doubt > 0 ? student_t(variance * variance / doubt) * sqrt(variance) : 0;
}

bool hp_estimate_total(const hp_selection *selection, const double *values, hp_estimate *estimate,
                       hp_error *error) {
    size_t count = selection->clusters.count;
    *estimate = (hp_estimate){.low = NAN, .high = NAN};
    bool drawn = count > 0;
    bool all_taken = count > 0;
    bool negative = false;
    for (size_t i = 0; i < count; i++) {
        const hp_cluster *cluster = &selection->clusters.items[i];
        estimate->total += cluster->weight * values[i];
        drawn &= cluster->stratum != 0;
        all_taken &= cluster->launch_count == 1 && cluster->weight == 1;
        negative |= values[i] < 0;
    }
    if (!drawn && !all_taken)
        return true;

    double scale = hp_column_describe(values, count).scale;
    strata all = {0};
    bool ok = all_taken || gather(selection, values, scale, &all);
    double reach = half_width(&all) / scale;
    hp_vec_free(&all);
    estimate->has_interval = true;
    estimate->low = negative ? estimate->total - reach : fmax(estimate->total - reach, 0);
    estimate->high = estimate->total + reach;
    return ok || hp_fail_memory(error);
}
