#include "tests/support/files.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "tests/support/check.h"

void test_write(const char *path, const char *text) {
    test_write_bytes(path, text, strlen(text));
}

void test_write_bytes(const char *path, const void *bytes, size_t size) {
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(bytes, 1, size, file) != size || fclose(file) != 0)
        FAIL("%s: %s", path, strerror(errno));
}

char *test_read(const char *path, size_t *size) {
    struct stat status;
    FILE *file = fopen(path, "rb");
    if (!file || fstat(fileno(file), &status) != 0)
        FAIL("%s: %s", path, strerror(errno));
    char *bytes = test_keep(calloc((size_t)status.st_size + 1, 1));
    size_t got = fread(bytes, 1, (size_t)status.st_size, file);
    (void)fclose(file);
    if (size)
        *size = got;
    return bytes;
}

bool test_exists(const char *path) {
    struct stat status;
    return stat(path, &status) == 0;
}

const char *test_data(const char *name) {
    const char *folder = getenv("HILPROF_TEST_DATA");
    if (!folder || !*folder)
        test_skip("HILPROF_TEST_DATA does not name the folder of sample data");
    return test_format("%s/%s", folder, name);
}
