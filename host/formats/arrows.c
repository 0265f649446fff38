/* Puts the ends of arrows on their bars, and hands them out in the timeline's order. */
#include "host/formats/arrows.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "host/base/scratch.h"
#include "host/formats/arrows_join.h"

typedef struct {
    uint64_t bar;
    hp_arrow_end end;
} placed_end;

struct hp_arrows {
    const hp_timeline *timeline;
    hp_sorter *sorter;
    uint64_t count;
    uint64_t backward;
    FILE *ends; /* by bar; a sorter cannot be read in step with another, and a file can */
};

static int64_t clamp(int64_t ns, const hp_anchor *anchor) {
    if (ns > anchor->reach_ns)
        return anchor->reach_ns;
    return ns < anchor->start_ns ? anchor->start_ns : ns;
}

static bool add_end(hp_arrows *self, uint64_t bar, hp_arrow_end end, hp_error *error) {
    hp_sort_key key = {{(int64_t)bar, (int64_t)end.id, end.is_head}};
    placed_end *placed = hp_sorter_add(self->sorter, key, sizeof *placed, error);
    if (placed)
        *placed = (placed_end){bar, end};
    return placed != NULL;
}

static bool add_arrow(void *context, hp_arrow_kind kind, const hp_anchor *tail, int64_t tail_ns,
                      const hp_anchor *head, int64_t head_ns, hp_error *error) {
    hp_arrows *self = context;
    /* At equal times the order of the bars decides, and the tail must come first. */
    int64_t gap_ns = tail->bar > head->bar;
    head_ns = clamp(head_ns, head);
    tail_ns = clamp(tail_ns < head_ns - gap_ns ? tail_ns : head_ns - gap_ns, tail);
    head_ns = clamp(head_ns > tail_ns + gap_ns ? head_ns : tail_ns + gap_ns, head);
    if (head_ns < tail_ns + gap_ns) {
        self->backward++;
        return true;
    }
    self->count++;
    return add_end(self, tail->bar, (hp_arrow_end){self->count, tail_ns, kind, false}, error) &&
           add_end(self, head->bar, (hp_arrow_end){self->count, head_ns, kind, true}, error);
}

static bool fail_file(hp_error *error) {
    return hp_fail(error, "cannot keep the arrows in %s: %s; set TMPDIR to a folder with room",
                   hp_scratch_folder(), strerror(errno));
}

static bool save_end(void *file, const hp_sort_key *key, const void *record, hp_error *error) {
    (void)key;
    return fwrite_unlocked(record, sizeof(placed_end), 1, file) == 1 || fail_file(error);
}

static bool save_ends(hp_arrows *self, hp_error *error) {
    int fd = hp_scratch_open();
    self->ends = fd < 0 ? NULL : fdopen(fd, "w+");
    if (self->ends)
        return hp_sorter_scan(self->sorter, save_end, self->ends, error) &&
               (fflush(self->ends) == 0 || fail_file(error));
    (void)fail_file(error);
    if (fd >= 0)
        (void)close(fd);
    return false;
}

hp_arrows *hp_arrows_find(hp_trace *trace, const hp_timeline *timeline, hp_error *error) {
    hp_arrows *self = calloc(1, sizeof *self);
    if (!self) {
        (void)hp_fail_memory(error);
        return NULL;
    }
    self->timeline = timeline;
    self->sorter = hp_sorter_create(HP_ARROWS_SORT_BYTES, error);
    bool ok = self->sorter && hp_arrows_join(trace, timeline, add_arrow, self, error) &&
              (self->count == 0 || save_ends(self, error)) &&
              (self->backward == 0 ||
               hp_trace_warn(trace, error,
                             "%s: arrows that would point back in time are left out (%" PRIu64
                             " of them): task ids repeat, clocks disagree or a task ran too early",
                             hp_trace_path(trace), self->backward));
    hp_sorter_free(self->sorter);
    self->sorter = NULL;
    if (ok)
        return self;
    hp_arrows_free(self);
    return NULL;
}

void hp_arrows_free(hp_arrows *arrows) {
    if (arrows && arrows->ends)
        (void)fclose(arrows->ends);
    free(arrows);
}

typedef struct {
    FILE *ends;
    hp_bar_visit *visit_bar;
    hp_arrow_visit *visit_end;
    void *context;
    uint64_t bar;
    placed_end next; /* its bar is 0 after the last */
} arrow_scan;

static bool read_next(arrow_scan *scan, hp_error *error) {
    if (fread_unlocked(&scan->next, sizeof scan->next, 1, scan->ends) == 1)
        return true;
    scan->next.bar = 0;
    return !ferror(scan->ends) || fail_file(error);
}

static bool visit_with_ends(void *context, const hp_bar *bar, hp_error *error) {
    arrow_scan *scan = context;
    bool ok = scan->visit_bar(scan->context, bar, error);
    for (scan->bar++; ok && scan->next.bar == scan->bar;)
        ok = scan->visit_end(scan->context, bar, &scan->next.end, error) && read_next(scan, error);
    return ok;
}

bool hp_arrows_scan(hp_arrows *arrows, hp_bar_visit *visit_bar, hp_arrow_visit *visit_end,
                    void *context, hp_error *error) {
    if (!arrows->ends)
        return hp_timeline_scan(arrows->timeline, visit_bar, context, error);
    arrow_scan scan = {arrows->ends, visit_bar, visit_end, context, .bar = 0};
    return (fseek(arrows->ends, 0, SEEK_SET) == 0 || fail_file(error)) && read_next(&scan, error) &&
           hp_timeline_scan(arrows->timeline, visit_with_ends, &scan, error);
}

const char *hp_arrow_name(hp_arrow_kind kind) {
    static const char *const names[] = {"dependency", "hb_violation", "dispatch",
                                        "submit\u2192dispatch"};
    return names[kind];
}
