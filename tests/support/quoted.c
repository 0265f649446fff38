#include "tests/support/quoted.h"

#include <string.h>

#include "tests/support/check.h"
#include "tests/support/files.h"

const char *test_write_quoted(const char *path, const char *text) {
    char *copy = test_format("%s", text);
    for (char *mark = strchr(copy, '`'); mark; mark = strchr(mark, '`'))
        *mark = '"';
    test_write(path, copy);
    return path;
}
