#include "host/formats/views.h"

#include <string.h>

/* Until the views are listed, `of_track` holds each track's kind. */

static bool note_bar(void *context, const hp_bar *bar, hp_error *error) {
    static const hp_view_kind kinds[] = {
        [HP_SPAN_KERNEL] = HP_VIEW_WORKERS,
        [HP_SPAN_ZONE] = HP_VIEW_WORKERS,
        [HP_SPAN_SUBMIT] = HP_VIEW_ORCHESTRATOR,
        [HP_SPAN_PHASE] = HP_VIEW_SCHEDULERS,
    };
    (void)error;
    hp_views *views = context;
    if (bar->kind != HP_BAR_POINT)
        views->of_track.items[bar->track] =
            bar->kind == HP_BAR_DISPATCH ? HP_VIEW_DISPATCHES : kinds[bar->span.kind];
    return true;
}

/* A dispatch..finish bar always has a track to itself, beside its run's. */
static bool may_schedule_tasks(const hp_trace *trace, const hp_timeline *timeline) {
    return trace->level >= 2 &&
           (timeline->tracks.count > trace->lanes.count || trace->counts.spans[HP_SPAN_PHASE] > 0 ||
            trace->counts.spans[HP_SPAN_SUBMIT] > 0);
}

static hp_view_kind kind_of_track(const hp_trace *trace, uint32_t lane, hp_view_kind by_bars) {
    const char *kind = hp_trace_text(trace, trace->lanes.items[lane].kind);
    if (strcmp(kind, "orchestrator") == 0)
        return HP_VIEW_ORCHESTRATOR;
    if (by_bars != HP_VIEW_WHOLE_DEVICE)
        return by_bars;
    return strcmp(kind, "scheduler") == 0 ? HP_VIEW_SCHEDULERS : HP_VIEW_WORKERS;
}

typedef struct {
    bool is_split;
    bool has[HP_VIEW_KINDS];
    uint32_t views[HP_VIEW_KINDS];
} device_views;

static bool list_views(const hp_trace *trace, const hp_timeline *timeline, hp_views *views,
                       device_views *devices) {
    uint32_t *of_track = views->of_track.items;
    for (size_t i = 0; i < views->of_track.count; i++) {
        uint32_t lane = timeline->tracks.items[i].lane;
        device_views *device = &devices[trace->lanes.items[lane].device];
        device->is_split |= of_track[i] > HP_VIEW_WORKERS;
        of_track[i] = kind_of_track(trace, lane, of_track[i]);
        device->has[of_track[i]] = true;
    }
    for (uint32_t i = 0; i < trace->devices.count; i++) {
        for (hp_view_kind kind = HP_VIEW_WHOLE_DEVICE; kind < HP_VIEW_KINDS; kind++) {
            bool is_shown =
                devices[i].is_split ? devices[i].has[kind] : kind == HP_VIEW_WHOLE_DEVICE;
            if (is_shown && !hp_vec_push(&views->all, (hp_view){i, kind}))
                return false;
            devices[i].views[kind] = (uint32_t)views->all.count - 1;
        }
    }
    for (size_t i = 0; i < views->of_track.count; i++)
        of_track[i] =
            devices[trace->lanes.items[timeline->tracks.items[i].lane].device].views[of_track[i]];
    return true;
}

bool hp_views_make(const hp_trace *trace, const hp_timeline *timeline, hp_views *views,
                   hp_error *error) {
    *views = (hp_views){0};
    device_views *devices = calloc(trace->devices.count + 1, sizeof *devices);
    bool ok = (devices && hp_vec_resize(&views->of_track, timeline->tracks.count)) ||
              hp_fail_memory(error);
    ok = ok &&
         (!may_schedule_tasks(trace, timeline) ||
          hp_timeline_scan(timeline, note_bar, views, error)) &&
         (list_views(trace, timeline, views, devices) || hp_fail_memory(error));
    free(devices);
    return ok;
}

void hp_views_free(hp_views *views) {
    hp_vec_free(&views->all);
    hp_vec_free(&views->of_track);
}

const char *hp_view_suffix(hp_view_kind kind) {
    static const char *const suffixes[HP_VIEW_KINDS] = {"", ": Worker View", ": Scheduler View",
                                                        ": Scheduler", ": Orchestrator"};
    return suffixes[kind];
}
