/* A file's launches, for tests and benchmarks of selection. A failure ends the case. */
#ifndef TEST_LAUNCHES_H
#define TEST_LAUNCHES_H

#include "host/select/plan.h"

/* Debian's interpreter, which is the one that sees Debian's scikit-learn, and the peer's script. */
#define SELECT_PEER "/usr/bin/python3", (TEST_SOURCE_DIR "/tests/bench/select_peer.py")

typedef struct {
    hp_launches launches;
    hp_plan plan; /* the default one */
} test_launches;

test_launches test_launches_read(const char *path);
void test_launches_free(test_launches *table);

#endif
