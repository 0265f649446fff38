#include "tests/support/launches.h"

#include "host/formats/readers.h"
#include "tests/support/check.h"

test_launches test_launches_read(const char *path) {
    hp_error error;
    test_launches table = {0};
    hp_trace *trace = hp_trace_open(path, &error);
    CHECK_OK(trace && hp_launches_add(&table.launches, trace, &error), &error);
    hp_trace_close(trace);
    CHECK_OK(hp_plan_make(&table.launches, NULL, NULL, &table.plan, &error), &error);
    return table;
}

void test_launches_free(test_launches *table) {
    hp_plan_free(&table->plan);
    hp_launches_free(&table->launches);
}
