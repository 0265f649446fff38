#include "host/base/vec.h"

#include <string.h>

void *hp_vec_grown(void *items, size_t *capacity, size_t wanted, size_t item_size) {
    size_t larger = *capacity + *capacity / 2 + 8;
    if (larger < wanted)
        larger = wanted;
    void *moved = reallocarray(items, larger, item_size);
    if (!moved)
        return items;
    *capacity = larger;
    return moved;
}

bool hp_vec_set_count(void *items, size_t *count, size_t wanted, size_t item_size) {
    if (wanted > *count)
        memset((char *)items + *count * item_size, 0, (wanted - *count) * item_size);
    *count = wanted;
    return true;
}
