/* A file's items in memory, in the order of their times. They last until the case ends. */
#ifndef TEST_LOADED_H
#define TEST_LOADED_H

#include "host/trace/store.h"

typedef struct {
    hp_trace *trace;
    hp_store store;
    __typeof__(((hp_store *)0)->spans) spans; /* by clock and start, or end if the start is cut */
    __typeof__(((hp_store *)0)->points) points;
    __typeof__(((hp_store *)0)->tasks) tasks;
    __typeof__(((hp_store *)0)->edges) edges;
    const char *warnings; /* a line each */
} test_loaded;

const test_loaded *test_load(const char *path);

#define TEXT_OF(loaded, id) hp_trace_text((loaded)->trace, (id))

/* The `index`th whole span of that name on the lane; with a NULL lane, on any. */
const hp_span *test_span(const test_loaded *loaded, const char *lane, const char *name,
                         size_t index);

/* How many whole spans test_span() can give. */
size_t test_span_count(const test_loaded *loaded, const char *lane, const char *name);

int64_t test_attribute(const test_loaded *loaded, const hp_span *span, const char *key);

#endif
