#include "tests/support/loaded.h"

#include "host/formats/readers.h"
#include "tests/support/check.h"

#include <string.h>

static int by_time(const void *left, const void *right) {
    const hp_span *a = left;
    const hp_span *b = right;
    int64_t a_ticks = a->start != HP_NO_TIME ? a->start : a->end;
    int64_t b_ticks = b->start != HP_NO_TIME ? b->start : b->end;
    if (a->clock != b->clock)
        return a->clock < b->clock ? -1 : 1;
    return (a_ticks > b_ticks) - (a_ticks < b_ticks);
}

static void release(void *context) {
    test_loaded *loaded = context;
    hp_trace_close(loaded->trace);
    hp_store_free(&loaded->store);
}

const test_loaded *test_load(const char *path) {
    test_loaded *loaded = test_keep(calloc(1, sizeof *loaded));
    test_defer(release, loaded);
    hp_error error;
    CHECK_OK(loaded->trace = hp_trace_open(path, &error), &error);
    CHECK_OK(hp_store_load(&loaded->store, loaded->trace, &error), &error);
    loaded->spans = loaded->store.spans;
    loaded->points = loaded->store.points;
    loaded->tasks = loaded->store.tasks;
    loaded->edges = loaded->store.edges;
    if (loaded->spans.count > 0)
        qsort(loaded->spans.items, loaded->spans.count, sizeof(hp_span), by_time);
    loaded->warnings = "";
    for (size_t i = 0; i < loaded->trace->warnings.count; i++)
        loaded->warnings = test_format("%s%s\n", loaded->warnings,
                                       TEXT_OF(loaded, loaded->trace->warnings.items[i]));
    return loaded;
}

static bool is_wanted(const test_loaded *loaded, const hp_span *span, const char *lane,
                      const char *name) {
    return !span->cut && strcmp(TEXT_OF(loaded, span->name), name) == 0 &&
           (!lane ||
            strcmp(TEXT_OF(loaded, loaded->trace->lanes.items[span->lane].name), lane) == 0);
}

const hp_span *test_span(const test_loaded *loaded, const char *lane, const char *name,
                         size_t index) {
    size_t seen = 0;
    for (size_t i = 0; i < loaded->spans.count; i++)
        if (is_wanted(loaded, &loaded->spans.items[i], lane, name) && seen++ == index)
            return &loaded->spans.items[i];
    FAIL("only %zu whole spans are named \"%s\"", seen, name);
}

size_t test_span_count(const test_loaded *loaded, const char *lane, const char *name) {
    size_t count = 0;
    for (size_t i = 0; i < loaded->spans.count; i++)
        count += is_wanted(loaded, &loaded->spans.items[i], lane, name);
    return count;
}

int64_t test_attribute(const test_loaded *loaded, const hp_span *span, const char *key) {
    for (size_t i = 0; i < span->attribute_count; i++)
        if (strcmp(TEXT_OF(loaded, span->attributes[i].key), key) == 0)
            return span->attributes[i].integer;
    FAIL("the span has no attribute \"%s\"", key);
}
