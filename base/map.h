/* A map from texts to pointers. It owns neither, so the keys must outlive it. All zeros is an empty map. */
#ifndef PERCYCLE_BASE_MAP_H
#define PERCYCLE_BASE_MAP_H

#include <stdbool.h>
#include <stddef.h>

struct map {
    struct lh_table *table;
};

/* Returns the key's value, or NULL if the map lacks the key. */
void *percycle_map_get(const struct map *map, const char *key);

/* Adds the key or replaces its value, which must not be NULL. Returns false without memory. */
bool percycle_map_set(struct map *map, const char *key, const void *value);

/* Returns how many keys the map has. */
size_t percycle_map_count(const struct map *map);

/* Frees the map, and leaves it empty. */
void percycle_map_free(struct map *map);

#endif
