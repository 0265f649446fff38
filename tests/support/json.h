/* Reads a program's JSON output with a parser of its own. A path is keys and array indices joined
 * by '/', such as "kernels/0/name". A missing value or a wrong type ends the case. */
#ifndef TEST_JSON_H
#define TEST_JSON_H

#include <stdbool.h>
#include <stdint.h>
#include <yajl/yajl_tree.h>

/* The tree lasts as long as the program. */
yajl_val test_json(const char *text);

/* NULL if there is no such value. */
yajl_val test_json_find(yajl_val root, const char *path);

int64_t test_json_int(yajl_val root, const char *path);
double test_json_real(yajl_val root, const char *path);
const char *test_json_text(yajl_val root, const char *path);
bool test_json_bool(yajl_val root, const char *path);
size_t test_json_count(yajl_val root, const char *path);

#endif
