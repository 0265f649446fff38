#include "tests/support/json.h"

#include <string.h>

#include "host/base/vec.h"
#include "tests/support/check.h"

static HP_VEC(yajl_val) trees;

yajl_val test_json(const char *text) {
    char problem[256] = "";
    yajl_val root = yajl_tree_parse(text, problem, sizeof problem);
    if (!root || !hp_vec_push(&trees, root))
        FAIL("not JSON: %s in %.500s", problem, text);
    return root;
}

static yajl_val child_of(yajl_val parent, const char *step, size_t size) {
    if (YAJL_IS_ARRAY(parent)) {
        size_t index = strtoul(step, NULL, 10);
        return index < parent->u.array.len ? parent->u.array.values[index] : NULL;
    }
    for (size_t i = 0; YAJL_IS_OBJECT(parent) && i < parent->u.object.len; i++) {
        const char *key = parent->u.object.keys[i];
        if (strlen(key) == size && memcmp(key, step, size) == 0)
            return parent->u.object.values[i];
    }
    return NULL;
}

yajl_val test_json_find(yajl_val root, const char *path) {
    while (root && *path) {
        size_t size = strcspn(path, "/");
        root = child_of(root, path, size);
        path += size + (path[size] == '/');
    }
    return root;
}

int64_t test_json_int(yajl_val root, const char *path) {
    yajl_val value = test_json_find(root, path);
    if (!YAJL_IS_INTEGER(value))
        FAIL("%s is not an integer", path);
    return YAJL_GET_INTEGER(value);
}

double test_json_real(yajl_val root, const char *path) {
    yajl_val value = test_json_find(root, path);
    if (!YAJL_IS_DOUBLE(value))
        FAIL("%s is not a number", path);
    return YAJL_GET_DOUBLE(value);
}

const char *test_json_text(yajl_val root, const char *path) {
    yajl_val value = test_json_find(root, path);
    if (!YAJL_IS_STRING(value))
        FAIL("%s is not a string", path);
    return value->u.string;
}

bool test_json_bool(yajl_val root, const char *path) {
    yajl_val value = test_json_find(root, path);
    if (!YAJL_IS_TRUE(value) && !YAJL_IS_FALSE(value))
        FAIL("%s is not true or false", path);
    return YAJL_IS_TRUE(value);
}

size_t test_json_count(yajl_val root, const char *path) {
    yajl_val value = test_json_find(root, path);
    if (!YAJL_IS_ARRAY(value))
        FAIL("%s is not an array", path);
    return value->u.array.len;
}
