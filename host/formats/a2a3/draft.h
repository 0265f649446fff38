/* A capture while it is being read. Its parts may come in any order and refer to each other, so
 * the visitors first collect them as they are, and the steps then resolve them. */
#ifndef HP_HOST_A2A3_DRAFT_H
#define HP_HOST_A2A3_DRAFT_H

#include "host/base/json_in.h"
#include "host/formats/a2a3/layout.h"
#include "host/trace/store.h"

/* Until the lanes are made, an item's `lane` is a core id or a thread's number. With this bit it
 * is the index of a list of orchestrator records. */
enum {
    HP_A2A3_ORCHESTRATOR_LIST = 1 << 30
};

typedef struct {
    bool known; /* its type is */
    bool is_vector;
    bool has_runs;
    unsigned slot;
    uint32_t thread; /* its scheduler, or HP_NONE */
    uint32_t lane;
} hp_a2a3_core;

/* The legacy records of one submit, as they are folded. */
typedef struct {
    hp_span span;
    int64_t submit_index;
    int64_t fanin_end;
    int64_t params_end;
} hp_a2a3_fold;

enum {
    HP_A2A3_STEPS = 9
};

typedef struct {
    hp_trace *trace;
    hp_store *store;
    hp_a2a3_words words;

    const hp_json *root;
    const hp_json *metadata; /* NULL before generation F */
    const hp_json *notes;    /* the object "hilprof", or NULL */

    bool has_microseconds;
    bool has_ticks;
    bool has_host_times;
    uint64_t odd_durations;
    uint64_t blank_records;

    size_t first_run; /* kernel runs are neighbours in the store, in the file's order */
    size_t run_count;
    HP_VEC(hp_a2a3_core) cores;
    HP_VEC(struct hp_a2a3_handoff) handoffs;
    HP_VEC(struct hp_a2a3_run_note) run_notes;

    HP_VEC(hp_a2a3_fold) folds;
    hp_map folds_by_index;
    int64_t step_ticks[HP_A2A3_STEPS];
    unsigned steps_seen; /* a bit for each */

    hp_map names; /* by func */
} hp_a2a3_draft;

static inline hp_span *hp_a2a3_run(const hp_a2a3_draft *draft, size_t row) {
    return &draft->store->spans.items[draft->first_run + row];
}

/* draft.c: what several parts read in the same way. */

/* A task id, or -1 for none. */
bool hp_a2a3_read_task_id(const hp_json *value, const char *key, uint64_t *task, hp_error *error);

/* A func_id, a core id or a thread's number; -1 becomes HP_NONE. */
bool hp_a2a3_read_number(const hp_json *value, const char *key, int64_t min, int64_t max,
                         uint32_t *number, hp_error *error);

bool hp_a2a3_read_microseconds(const hp_json *value, const char *key, int64_t *ns, hp_error *error);
bool hp_a2a3_read_text(hp_a2a3_draft *draft, const hp_json *value, const char *key, hp_text *text,
                       hp_error *error);

/* Reads a record's start and end, in whichever unit it has them. */
bool hp_a2a3_read_interval(hp_a2a3_draft *draft, const hp_json *record, hp_span *span,
                           hp_error *error);

/* Whether a stamp of 0 ticks was never taken, to judge by the other stamp of its pair. */
bool hp_a2a3_is_unstamped(int64_t ticks, int64_t other);

/* Adds a span that has its start and end as read. One with neither stamp is only counted. */
bool hp_a2a3_add_span(hp_a2a3_draft *draft, const hp_json *record, hp_span *span, hp_error *error);

/* The core with that id, which is added if need be. NULL when memory runs out. */
hp_a2a3_core *hp_a2a3_find_core(hp_a2a3_draft *draft, uint32_t id, hp_error *error);

/* Warns "PATH: WHAT (COUNT of them)", unless the count is 0. */
bool hp_a2a3_warn_count(hp_a2a3_draft *draft, uint64_t count, const char *what, hp_error *error);

/* Visitors, whose context is the draft. */
bool hp_a2a3_visit_task_object(void *context, const hp_json *record, hp_error *error);
bool hp_a2a3_visit_core_row(void *context, const hp_json *row, hp_error *error);
bool hp_a2a3_visit_scheduler_row(void *context, const hp_json *row, hp_error *error);
bool hp_a2a3_visit_phase(void *context, const hp_json *record, hp_error *error);
bool hp_a2a3_visit_submit(void *context, const hp_json *record, hp_error *error);
bool hp_a2a3_visit_upload(void *context, const hp_json *record, hp_error *error);
bool hp_a2a3_visit_run_note(void *context, const hp_json *note, hp_error *error);
bool hp_a2a3_visit_step_note(void *context, const hp_json *note, hp_error *error);

/* The steps, in their order. */
bool hp_a2a3_join_runs(hp_a2a3_draft *draft, hp_error *error);       /* read_runs.c */
bool hp_a2a3_fold_submits(hp_a2a3_draft *draft, hp_error *error);    /* read_phases.c */
bool hp_a2a3_read_cores(hp_a2a3_draft *draft, hp_error *error);      /* read_cores.c */
bool hp_a2a3_read_names(hp_a2a3_draft *draft, hp_error *error);      /* read_names.c */
bool hp_a2a3_describe_tasks(hp_a2a3_draft *draft, hp_error *error);  /* read_tasks.c */
bool hp_a2a3_make_lanes(hp_a2a3_draft *draft, hp_error *error);      /* read_lanes.c */
bool hp_a2a3_apply_notes(hp_a2a3_draft *draft, hp_error *error);     /* read_notes.c */
bool hp_a2a3_name_kernels(hp_a2a3_draft *draft, hp_error *error);    /* read_names.c */
bool hp_a2a3_align_with_host(hp_a2a3_draft *draft, hp_error *error); /* read_host.c */

#endif
