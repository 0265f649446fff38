/* Reads a file as a trace and gives back what was in it as text, which lasts until the case ends.
 */
#ifndef TEST_READING_H
#define TEST_READING_H

#include "host/trace/trace.h"

typedef struct {
    const char *format;
    bool complete;
    const char *spans;    /* a line each: NAME[SHAPE] START+DURATION key=1 #label=2 text='a' */
    const char *lanes;    /* a line for each span: DEVICE/LANE */
    const char *warnings; /* a line each */
    const char *error;    /* empty if there was none */
} test_reading;

/* Scans twice, and fails the case if the scans differ. */
test_reading test_read_trace(const char *path);

/* The same for text, saved as t.csv. */
test_reading test_read_table(const char *text);

#endif
