/* The one growable array. A zeroed vector is empty; the macros evaluate `vec` more than once.
 *
 *     HP_VEC(int) numbers = {0};
 *     if (!hp_vec_push(&numbers, 7)) return hp_fail_memory(error);
 *     hp_vec_free(&numbers);
 */
#ifndef HP_HOST_VEC_H
#define HP_HOST_VEC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>

#define HP_VEC(type)                                                                               \
    struct {                                                                                       \
        type *items; /* NOLINT(bugprone-macro-parentheses) */                                      \
        size_t count;                                                                              \
        size_t capacity;                                                                           \
    }

#define HP_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Returns the moved items and raises *capacity, or returns `items` if there is no memory. */
void *hp_vec_grown(void *items, size_t *capacity, size_t wanted, size_t item_size);

/* Zeroes the items from *count up to `wanted`, sets *count and returns true. */
bool hp_vec_set_count(void *items, size_t *count, size_t wanted, size_t item_size);

/* The next three are false when memory runs out, and then leave the vector as it was. */

/* Makes room for `wanted` items in all. */
#define hp_vec_reserve(vec, wanted)                                                                \
    ((wanted) <= (vec)->capacity ||                                                                \
     ((vec)->items = hp_vec_grown((vec)->items, &(vec)->capacity, (wanted),                        \
                                  sizeof(__typeof__(*(vec)->items))),                              \
      (wanted) <= (vec)->capacity))

/* Appends a value. */
#define hp_vec_push(vec, ...)                                                                      \
    (hp_vec_reserve((vec), (vec)->count + 1) &&                                                    \
     ((vec)->items[(vec)->count] = (__VA_ARGS__), ++(vec)->count > 0))

/* Sets the count; new items are zeroed. */
#define hp_vec_resize(vec, wanted)                                                                 \
    (hp_vec_reserve((vec), (wanted)) &&                                                            \
     hp_vec_set_count((vec)->items, &(vec)->count, (wanted), sizeof(__typeof__(*(vec)->items))))

#define hp_vec_free(vec)                                                                           \
    (free((vec)->items), (vec)->items = NULL, (vec)->count = 0, (void)((vec)->capacity = 0))

#endif
