/* A folder of Accel-Sim traces, and the launches of a profile that they are the traces of. */
#ifndef HP_HOST_ACCEL_SIM_TRACES_H
#define HP_HOST_ACCEL_SIM_TRACES_H

#include "host/accel_sim/list.h"
#include "host/select/launches.h"
#include "host/select/selection.h"

/* In a selection's folder, if the traces are not numbered as the launches are. */
#define HP_PAIRING_NAME "kernel_traces.csv"

/* What is simulated before a representative, to fill the caches. */
typedef enum {
    HP_WARM_NONE,
    HP_WARM_PREDECESSOR,
    HP_WARM_SELF,
} hp_warm;

/* NULL is HP_WARM_NONE. */
bool hp_warm_parse(const char *text, hp_warm *warm, hp_error *error);

/* A zeroed value is empty. Free it even after a failure. */
typedef struct {
    hp_path folder;
    hp_list list;             /* the original, before any filtering */
    bool is_saved;            /* the original is kernelslist.old.g */
    HP_VEC(uint32_t) line_of; /* by launch: its line of the list, or HP_NONE */
    bool by_position;         /* a launch's id is not its trace's number */
    HP_VEC(uint8_t) times;    /* by line: how often it is to be simulated */
} hp_traces;

/* Reads the original list. A saved list that the current one was not made from is an error. */
bool hp_traces_open(const char *folder, hp_traces *traces, hp_warn *warn, hp_error *error);

/* Finds each launch's trace and checks its header, and then does hp_traces_choose() for every
 * cluster. It changes no file. */
bool hp_traces_pair(hp_traces *traces, const hp_launches *launches, const hp_selection *selection,
                    hp_warm warm, hp_warn *warn, hp_error *error);

/* For a run with no profile: names the launches from the traces' headers, into a zeroed table. */
bool hp_traces_name_launches(const hp_traces *traces, hp_launches *launches, hp_error *error);

/* Sets `times` for these clusters alone. A trace that is needed and gone is an error. */
bool hp_traces_choose(hp_traces *traces, const hp_cluster *clusters, size_t count, hp_warm warm,
                      hp_error *error);

/* Writes the selection folder's pairing, or removes one that is no longer needed. */
bool hp_traces_save_pairing(const hp_traces *traces, const hp_launches *launches,
                            const char *folder, hp_error *error);

void hp_traces_free(hp_traces *traces);

/* The DYNAMIC_KERNEL_RANGE that traces what is to be simulated, from malloc, or NULL for want of
 * memory. `traces` may be NULL. */
char *hp_kernel_range(const hp_selection *selection, hp_warm warm, const hp_traces *traces);

#endif
