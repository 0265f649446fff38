/* The one hash map: 64-bit keys to 32-bit values, which are usually indices into a vector.
 * A zeroed map is empty. For text keys, intern the text (strings.h) and use its id. */
#ifndef HP_HOST_MAP_H
#define HP_HOST_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* "No index", here and throughout the host library. It cannot be stored as a value. */
#define HP_NONE UINT32_MAX

typedef struct {
    struct hp_map_entry *entries;
    size_t count;
    size_t capacity;
} hp_map;

/* The value of `key`, or HP_NONE. */
uint32_t hp_map_get(const hp_map *map, uint64_t key);

/* Adds or replaces a value. False when memory runs out. */
bool hp_map_put(hp_map *map, uint64_t key, uint32_t value);

void hp_map_remove(hp_map *map, uint64_t key);
void hp_map_free(hp_map *map);

static inline uint64_t hp_map_pair(uint32_t high, uint32_t low) {
    return (uint64_t)high << 32 | low;
}

#endif
