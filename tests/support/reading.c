#include "tests/support/reading.h"

#include <inttypes.h>
#include <stdio.h>

#include "host/formats/readers.h"
#include "tests/support/check.h"
#include "tests/support/files.h"

typedef struct {
    FILE *file;
    char *text;
    size_t size;
} page;

typedef struct {
    const hp_trace *trace;
    page spans;
    page lanes;
} listing;

static void open_page(page *written) {
    written->file = open_memstream(&written->text, &written->size);
    CHECK(written->file);
}

static const char *close_page(page *written) {
    CHECK(fclose(written->file) == 0);
    return test_keep(written->text);
}

static void list_attribute(FILE *file, const hp_trace *trace, const hp_attribute *attribute) {
    fprintf(file, " %s%s=", attribute->is_label ? "#" : "", hp_trace_text(trace, attribute->key));
    if (attribute->type == HP_VALUE_INTEGER)
        fprintf(file, "%" PRId64, attribute->integer);
    else if (attribute->type == HP_VALUE_REAL)
        fprintf(file, "%.15g", attribute->real);
    else
        fprintf(file, "'%s'", hp_trace_text(trace, attribute->text));
}

static bool list_span(void *context, const hp_span *span, hp_error *error) {
    (void)error;
    const listing *list = context;
    const hp_trace *trace = list->trace;
    FILE *file = list->spans.file;
    fputs(hp_trace_text(trace, span->name), file);
    if (span->shape)
        fprintf(file, "[%s]", hp_trace_text(trace, span->shape));
    fputc(' ', file);
    if (span->start != HP_NO_TIME)
        fprintf(file, "%" PRId64 "+", span->start);
    fprintf(file, "%" PRId64, span->duration);
    for (uint32_t i = 0; i < span->attribute_count; i++)
        list_attribute(file, trace, &span->attributes[i]);
    fputc('\n', file);
    const hp_trace_lane *lane = &trace->lanes.items[span->lane];
    fprintf(list->lanes.file, "%s/%s\n",
            hp_trace_text(trace, trace->devices.items[lane->device].name),
            hp_trace_text(trace, lane->name));
    return true;
}

static test_reading scan(hp_trace *trace) {
    listing list = {.trace = trace};
    page warnings;
    open_page(&list.spans);
    open_page(&list.lanes);
    open_page(&warnings);
    hp_error error;
    bool ok = hp_trace_scan(trace, &(hp_visitor){.context = &list, .span = list_span}, &error);
    for (size_t i = 0; i < trace->warnings.count; i++)
        fprintf(warnings.file, "%s\n", hp_trace_text(trace, trace->warnings.items[i]));
    return (test_reading){
        .format = trace->format,
        .complete = trace->complete,
        .spans = close_page(&list.spans),
        .lanes = close_page(&list.lanes),
        .warnings = close_page(&warnings),
        .error = ok ? "" : test_format("%s", error.message),
    };
}

test_reading test_read_trace(const char *path) {
    hp_error error;
    hp_trace *trace = hp_trace_open(path, &error);
    if (!trace)
        return (test_reading){"", false, "", "", "", test_format("%s", error.message)};
    test_reading first = scan(trace);
    test_reading second = scan(trace);
    hp_trace_close(trace);
    CHECK_TEXT(second.spans, first.spans);
    CHECK_TEXT(second.lanes, first.lanes);
    CHECK_TEXT(second.warnings, first.warnings);
    CHECK_TEXT(second.error, first.error);
    return first;
}

test_reading test_read_table(const char *text) {
    test_write("t.csv", text);
    return test_read_trace("t.csv");
}
