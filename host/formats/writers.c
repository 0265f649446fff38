#include "host/formats/writers.h"

#include <stdio.h>
#include <string.h>

static const hp_writer *const writers[] = {
    &hp_chrome_writer,
    &hp_csv_writer,
};

const hp_writer *hp_writer_find(const char *name, hp_error *error) {
    char known[256] = "";
    for (size_t i = 0; i < HP_COUNT(writers); i++) {
        if (strcmp(name, writers[i]->name) == 0)
            return writers[i];
        size_t used = strlen(known);
        (void)snprintf(known + used, sizeof known - used, "%s%s", used ? ", " : "",
                       writers[i]->name);
    }
    (void)hp_fail(error, "unknown format \"%s\"; hilprof writes %s", name, known);
    return NULL;
}
