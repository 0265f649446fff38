/* Which launches to simulate and what each stands for, whatever method chose them. Launches and
 * clusters count from 0 here, and from 1 wherever a user sees them. */
#ifndef HP_HOST_SELECT_SELECTION_H
#define HP_HOST_SELECT_SELECTION_H

#include <stdint.h>

#include "host/base/vec.h"
#include "host/select/column.h"

typedef struct {
    uint32_t representative;
    uint32_t launch_count;
    double weight; /* a whole-run total is the sum of weight x the representative's value */

    /* What an interval needs. All are 0 if the selection supports none. */
    uint32_t stratum;          /* from 1: the launches that it was drawn from */
    uint32_t stratum_launches; /* how many those are */
    double size;   /* a measure of the launch that its results should be near a multiple of */
    double spread; /* how far from that multiple they are expected to be, as a share */
} hp_cluster;

/* A zeroed value is empty. */
typedef struct {
    HP_VEC(hp_cluster) clusters; /* in their representatives' launch order */
    HP_VEC(uint32_t) cluster_of; /* by launch */
} hp_selection;

void hp_selection_free(hp_selection *selection);

typedef struct {
    double total;     /* infinite if a double cannot hold it */
    double projected; /* likewise */
    double error;     /* projected / total - 1; NaN if only the total is 0 */
} hp_projection;

hp_projection hp_project(const hp_cluster *clusters, size_t cluster_count, const hp_column *column);

/* The cost of every launch over the cost of the representatives, with `launch_cost` added to each;
 * NaN if they cost nothing. */
double hp_selection_speedup(const hp_selection *selection, const hp_column *cost,
                            double launch_cost);

#endif
