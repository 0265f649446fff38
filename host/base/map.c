#include "host/base/map.h"

#include <stdlib.h>

struct hp_map_entry {
    uint64_t key;
    uint32_t value;
    bool used;
};

static size_t home_of(const hp_map *map, uint64_t key) {
    key = (key ^ key >> 32) * 0x9E3779B97F4A7C15U;
    return (size_t)(key ^ key >> 29) & (map->capacity - 1);
}

/* The entry that holds `key`, or the free one where it belongs. */
static struct hp_map_entry *find(const hp_map *map, uint64_t key) {
    size_t at = home_of(map, key);
    while (map->entries[at].used && map->entries[at].key != key)
        at = (at + 1) & (map->capacity - 1);
    return &map->entries[at];
}

static bool grow(hp_map *map) {
    hp_map larger = {.count = map->count, .capacity = map->capacity ? map->capacity * 2 : 16};
    larger.entries = calloc(larger.capacity, sizeof *larger.entries);
    if (!larger.entries)
        return false;
    for (size_t i = 0; i < map->capacity; i++)
        if (map->entries[i].used)
            *find(&larger, map->entries[i].key) = map->entries[i];
    free(map->entries);
    *map = larger;
    return true;
}

uint32_t hp_map_get(const hp_map *map, uint64_t key) {
    if (map->count == 0)
        return HP_NONE;
    const struct hp_map_entry *entry = find(map, key);
    return entry->used ? entry->value : HP_NONE;
}

bool hp_map_put(hp_map *map, uint64_t key, uint32_t value) {
    if (map->count * 8 >= map->capacity * 5 && !grow(map))
        return false;
    struct hp_map_entry *entry = find(map, key);
    map->count += !entry->used;
    *entry = (struct hp_map_entry){key, value, true};
    return true;
}

void hp_map_remove(hp_map *map, uint64_t key) {
    if (hp_map_get(map, key) == HP_NONE)
        return;
    /* Later entries of the run move up, so that no search stops early at the hole. */
    size_t mask = map->capacity - 1;
    size_t hole = (size_t)(find(map, key) - map->entries);
    for (size_t at = (hole + 1) & mask; map->entries[at].used; at = (at + 1) & mask) {
        if (((at - home_of(map, map->entries[at].key)) & mask) >= ((at - hole) & mask)) {
            map->entries[hole] = map->entries[at];
            hole = at;
        }
    }
    map->entries[hole].used = false;
    map->count--;
}

void hp_map_free(hp_map *map) {
    free(map->entries);
    *map = (hp_map){0};
}
