/* The longest chain of dependent tasks, and the path that a run really waited on. */
#ifndef HP_HOST_CRITICAL_H
#define HP_HOST_CRITICAL_H

#include "host/analysis/explain_graph.h"

/* Fills in the part's two paths, its stalls, its early edges and its limit. The graph has a run,
 * and the part has its delays and submitting_ns. False when memory runs out. */
bool hp_critical_find(const hp_graph *graph, hp_explained_part *part);

#endif
