/* For queries about arrows. */
#ifndef TEST_PERFETTO_ARROWS_H
#define TEST_PERFETTO_ARROWS_H

#include "tests/support/perfetto.h"

/* A table to select from: each flow's name, and the name, category, ts and task of the slices at
 * its tail and its head. */
#define PERFETTO_ARROWS                                                                            \
    "(select extract_arg(f.arg_set_id, 'name') name, o.name tail, i.name head, "                   \
    "o.category tail_category, i.category head_category, o.ts tail_ts, i.ts head_ts, "             \
    "extract_arg(o.arg_set_id, 'args.task') tail_task, "                                           \
    "extract_arg(i.arg_set_id, 'args.task') head_task "                                            \
    "from flow f join slice o on f.slice_out = o.id join slice i on f.slice_in = i.id)"

#endif
