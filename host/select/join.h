/* Nsight Compute replays a kernel for each group of counters, so people collect one metric per run
 * and file. Such files hold the same launches, and are joined side by side.
 *
 * `part` is a table of one such file, and is set against the last `joinable` launches. */
#ifndef HP_HOST_SELECT_JOIN_H
#define HP_HOST_SELECT_JOIN_H

#include "host/select/launches.h"

/* Sets *joins if the part gives other metrics of the same launches. Otherwise it holds further
 * launches, with a warning to its trace if that is in doubt. Other launches with no metric in
 * common are an error. */
bool hp_join_decide(const hp_launches *launches, const hp_launches *part, hp_trace *trace,
                    bool *joins, hp_error *error);

/* Copies the columns that those launches have no values in; the table must have them by name. The
 * duration may then follow from cycles in one file and their rate in another. */
void hp_join(hp_launches *launches, const hp_launches *part);

#endif
