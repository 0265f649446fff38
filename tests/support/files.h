/* Files for tests. What is returned lasts until the case ends; a failure ends the case. */
#ifndef TEST_FILES_H
#define TEST_FILES_H

#include <stdbool.h>
#include <stddef.h>

void test_write(const char *path, const char *text);
void test_write_bytes(const char *path, const void *bytes, size_t size);

/* The whole file, with a terminator added. `size` may be NULL. */
char *test_read(const char *path, size_t *size);

bool test_exists(const char *path);

/* The path of a file of public sample data under HILPROF_TEST_DATA. Skips the program if that is
 * not set. */
const char *test_data(const char *name);

#endif
