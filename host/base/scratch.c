#include "host/base/scratch.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

const char *hp_scratch_folder(void) {
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

int hp_scratch_open(void) {
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/hilprof-XXXXXX", hp_scratch_folder());
    int fd = mkostemp(path, O_CLOEXEC);
    if (fd >= 0)
        (void)unlink(path);
    return fd;
}
