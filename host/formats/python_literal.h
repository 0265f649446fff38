/* The Python literals that profilers leave in their files: tensor shapes, and named times. */
#ifndef HP_HOST_PYTHON_LITERAL_H
#define HP_HOST_PYTHON_LITERAL_H

#include "host/base/cell.h"
#include "host/base/json_in.h"
#include "host/base/vec.h"

/* Room that is used again from one call to the next. A zeroed one is ready. */
typedef struct {
    hp_cell text; /* the result, until the next call */
    HP_VEC(char) room;
} hp_shape_key;

/* Drops quotes at the ends and all spaces, and writes a list such as "[[16, 8], (4,), []]" as
 * "16,8;4;". A flat list is one tensor. What is not such a list stays as it is. */
bool hp_shape_key_of_text(hp_shape_key *key, hp_cell written, hp_error *error);

/* The same for a JSON text or array. With NULL, the key is empty. */
bool hp_shape_key_of_json(hp_shape_key *key, const hp_json *value, hp_error *error);

void hp_shape_key_free(hp_shape_key *key);

typedef struct {
    hp_cell name;
    double time;
} hp_named_time;

typedef struct {
    HP_VEC(hp_named_time) list;
    HP_VEC(char) names;
} hp_named_times;

/* Reads a list of pairs such as "[('a', 1.5), ['b', 2]]". Anything else leaves the list empty.
 * False only when memory runs out. */
bool hp_named_times_read(hp_named_times *times, hp_cell written, hp_error *error);

void hp_named_times_free(hp_named_times *times);

#endif
