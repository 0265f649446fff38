#include "tests/support/sim_runs.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

const char *test_workload(const char *format, ...) {
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int size = vasprintf(&text, format, arguments);
    va_end(arguments);
    CHECK(size >= 0);
    for (char *quote = test_keep(text); (quote = strchr(quote, '\''));)
        *quote = '"';
    test_write("w.json", text);
    return "w.json";
}

const char *test_repeat(const char *text, int count) {
    char *all = test_keep(calloc((size_t)count + 1, strlen(text) + 1));
    char *end = all;
    for (int i = 0; i < count; i++)
        end = stpcpy(stpcpy(end, i ? "," : ""), text);
    return all;
}

const hp_span *test_task_span(const test_loaded *loaded, hp_span_kind kind, uint64_t task,
                              size_t index) {
    for (size_t i = 0, seen = 0; i < loaded->spans.count; i++) {
        const hp_span *span = &loaded->spans.items[i];
        if (span->kind == kind && span->task == task && seen++ == index)
            return span;
    }
    FAIL("task %" PRIu64 " has no %s number %zu", task, hp_span_kind_name(kind), index);
}

int64_t test_makespan(const test_loaded *loaded) {
    int64_t first = INT64_MAX;
    int64_t last = 0;
    for (size_t i = 0; i < loaded->spans.count; i++) {
        const hp_span *span = &loaded->spans.items[i];
        if (span->kind != HP_SPAN_KERNEL)
            continue;
        first = span->dispatch < first ? span->dispatch : first;
        last = span->finish > last ? span->finish : last;
    }
    CHECK(first >= 0 && first < last);
    return last - first;
}

static int compare_edges(const void *left, const void *right) {
    const hp_trace_edge *a = left;
    const hp_trace_edge *b = right;
    if (a->from != b->from)
        return a->from < b->from ? -1 : 1;
    return (a->to > b->to) - (a->to < b->to);
}

const char *test_edges(const hp_trace_edge *edges, size_t count) {
    const size_t most = 2 * sizeof "18446744073709551615";
    hp_trace_edge *sorted = test_keep(calloc(count + 1, sizeof *sorted));
    char *text = test_keep(calloc(count + 1, most));
    for (size_t i = 0; i < count; i++)
        sorted[i] = edges[i];
    qsort(sorted, count, sizeof *sorted, compare_edges);
    char *end = text;
    for (size_t i = 0; i < count; i++)
        end += snprintf(end, most + 1, "%" PRIu64 ">%" PRIu64 " ", sorted[i].from, sorted[i].to);
    return text;
}

bool test_same_bytes(const char *path, const char *other_path) {
    size_t size = 0;
    size_t other_size = 0;
    const char *bytes = test_read(path, &size);
    const char *other = test_read(other_path, &other_size);
    return size == other_size && memcmp(bytes, other, size) == 0;
}
