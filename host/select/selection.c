#include "host/select/selection.h"

#include <math.h>

void hp_selection_free(hp_selection *selection) {
    hp_vec_free(&selection->clusters);
    hp_vec_free(&selection->cluster_of);
}

hp_projection hp_project(const hp_cluster *clusters, size_t cluster_count,
                         const hp_column *column) {
    double projected = 0;
    for (size_t i = 0; i < cluster_count; i++)
        projected +=
            clusters[i].weight * (column->values[clusters[i].representative] * column->scale);

    hp_projection projection = {.total = column->total / column->scale,
                                .projected = projected / column->scale};
    if (projected != column->total)
        projection.error = column->total != 0 ? projected / column->total - 1 : NAN;
    return projection;
}

double hp_selection_speedup(const hp_selection *selection, const hp_column *cost,
                            double launch_cost) {
    double fixed = launch_cost * cost->scale;
    double selected = fixed * (double)selection->clusters.count;
    for (size_t i = 0; i < selection->clusters.count; i++)
        selected += cost->values[selection->clusters.items[i].representative] * cost->scale;
    double total = cost->total + fixed * (double)selection->cluster_of.count;
    return selected > 0 ? total / selected : NAN;
}
