/* Everything in a trace as lines of text, which last until the case ends. Times are ticks. */
#ifndef TEST_A2A3_LISTING_H
#define TEST_A2A3_LISTING_H

#include "host/trace/trace.h"

typedef struct {
    const char *about; /* ORIGIN level N HZ lost N, and "incomplete" if it is */
    const char *lanes; /* NAME KIND<OWNER */
    const char *runs;  /* LANE NAME[SHAPE] tTASK START..END, DISPATCH..FINISH by LANE, attributes */
    const char *tokens; /* LANE START #TOKEN */
    const char *others; /* the other spans, with their kind first */
    const char *tasks;  /* ID NAME,NAME,NAME xBLOCKS flags N, in the trace's order */
    const char *edges;  /* FROM>TO */
    const char *totals; /* LANE NAME TIME VALUE/COUNT */
    const char *warnings;
} test_listing;

/* The runs, tokens, others, edges and totals are sorted. */
test_listing test_list(hp_trace *trace);
test_listing test_list_file(const char *path);

/* Fails the case unless they are equal, warnings aside. A trace with no tokens may gain some. */
void test_check_same_items(const test_listing *copy, const test_listing *original);

#endif
