#include "tests/support/a2a3_listing.h"

#include <inttypes.h>
#include <string.h>

#include "host/formats/readers.h"
#include "host/trace/store.h"
#include "tests/support/check.h"

typedef HP_VEC(const char *) lines;

static void add(lines *to, const char *line) {
    CHECK(hp_vec_push(to, line));
}

static int by_text(const void *left, const void *right) {
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static const char *join(lines *from, bool sorted) {
    size_t size = 1;
    for (size_t i = 0; i < from->count; i++)
        size += strlen(from->items[i]) + 1;
    if (sorted && from->count > 0)
        qsort(from->items, from->count, sizeof *from->items, by_text);
    char *text = test_keep(calloc(size, 1));
    char *at = text;
    for (size_t i = 0; i < from->count; i++)
        at = stpcpy(stpcpy(at, from->items[i]), "\n");
    hp_vec_free(from);
    return text;
}

static const char *lane_name(const hp_trace *trace, uint32_t lane) {
    return lane == HP_NONE ? "" : hp_trace_text(trace, trace->lanes.items[lane].name);
}

static const char *show_time(int64_t ticks) {
    return ticks == HP_NO_TIME ? "" : test_format("%" PRId64, ticks);
}

static const char *show_span(const hp_trace *trace, const hp_span *span) {
    const char *line = test_format(
        "%s %s%s%s %s..%s", lane_name(trace, span->lane), hp_trace_text(trace, span->name),
        span->shape ? test_format("[%s]", hp_trace_text(trace, span->shape)) : "",
        span->task != HP_TRACE_NO_TASK ? test_format(" t%" PRIu64, span->task) : "",
        show_time(span->start), show_time(span->end));
    if (span->dispatch != HP_NO_TIME || span->finish != HP_NO_TIME)
        line = test_format("%s, %s..%s", line, show_time(span->dispatch), show_time(span->finish));
    if (span->dispatch_lane != HP_NONE)
        line = test_format("%s by %s", line, lane_name(trace, span->dispatch_lane));
    for (uint32_t i = 0; i < span->attribute_count; i++)
        line = test_format("%s %s=%" PRId64, line, hp_trace_text(trace, span->attributes[i].key),
                           span->attributes[i].integer);
    return line;
}

static void list_spans(const hp_trace *trace, const hp_store *store, test_listing *listing) {
    lines runs = {0};
    lines tokens = {0};
    lines others = {0};
    for (size_t i = 0; i < store->spans.count; i++) {
        const hp_span *span = &store->spans.items[i];
        if (span->kind == HP_SPAN_KERNEL)
            add(&runs, show_span(trace, span));
        else
            add(&others,
                test_format("%s %s", hp_span_kind_name(span->kind), show_span(trace, span)));
        if (span->token != 0)
            add(&tokens, test_format("%s %s #%" PRIu32, lane_name(trace, span->lane),
                                     show_time(span->start), span->token));
    }
    listing->runs = join(&runs, true);
    listing->tokens = join(&tokens, true);
    listing->others = join(&others, true);
}

static void list_graph(const hp_trace *trace, const hp_store *store, test_listing *listing) {
    lines list = {0};
    for (size_t i = 0; i < store->tasks.count; i++) {
        const hp_trace_task *task = &store->tasks.items[i];
        add(&list,
            test_format("%" PRIu64 " %s,%s,%s x%" PRIu32 " flags %" PRIu32, task->id,
                        hp_trace_text(trace, task->names[0]), hp_trace_text(trace, task->names[1]),
                        hp_trace_text(trace, task->names[2]), task->blocks, task->flags));
    }
    listing->tasks = join(&list, false);
    for (size_t i = 0; i < store->edges.count; i++)
        add(&list, test_format("%" PRIu64 ">%" PRIu64, store->edges.items[i].from,
                               store->edges.items[i].to));
    listing->edges = join(&list, true);
}

test_listing test_list(hp_trace *trace) {
    hp_error error;
    hp_store store = {0};
    CHECK_OK(hp_store_load(&store, trace, &error), &error);
    test_listing listing = {
        .about = test_format("%s level %d %" PRIu64 " Hz lost %" PRIu64 "%s",
                             hp_origin_name(trace->origin), trace->level,
                             trace->clocks.count > 0 ? trace->clocks.items[0].tick_hz : 0,
                             trace->lost_events, trace->complete ? "" : " incomplete")};
    list_spans(trace, &store, &listing);
    list_graph(trace, &store, &listing);
    lines list = {0};
    for (uint32_t i = 0; i < trace->lanes.count; i++)
        add(&list, test_format("%s %s<%s", lane_name(trace, i),
                               hp_trace_text(trace, trace->lanes.items[i].kind),
                               lane_name(trace, trace->lanes.items[i].owner)));
    listing.lanes = join(&list, false);
    for (size_t i = 0; i < store.points.count; i++) {
        const hp_point *point = &store.points.items[i];
        if (point->kind == HP_POINT_STEP_TOTAL)
            add(&list, test_format("%s %s %" PRId64 " %" PRId64 "/%" PRIu64,
                                   lane_name(trace, point->lane), hp_trace_text(trace, point->name),
                                   point->time, point->value, point->count));
    }
    listing.totals = join(&list, true);
    for (size_t i = 0; i < trace->warnings.count; i++)
        add(&list, hp_trace_text(trace, trace->warnings.items[i]));
    listing.warnings = join(&list, false);
    hp_store_free(&store);
    return listing;
}

test_listing test_list_file(const char *path) {
    hp_error error;
    hp_trace *trace = hp_trace_open(path, &error);
    CHECK_OK(trace, &error);
    test_listing listing = test_list(trace);
    hp_trace_close(trace);
    return listing;
}

void test_check_same_items(const test_listing *copy, const test_listing *original) {
    CHECK_TEXT(copy->about, original->about);
    CHECK_TEXT(copy->lanes, original->lanes);
    CHECK_TEXT(copy->runs, original->runs);
    if (*original->tokens)
        CHECK_TEXT(copy->tokens, original->tokens);
    CHECK_TEXT(copy->others, original->others);
    CHECK_TEXT(copy->tasks, original->tasks);
    CHECK_TEXT(copy->edges, original->edges);
    CHECK_TEXT(copy->totals, original->totals);
}
