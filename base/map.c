/* json-c's table has no node for each entry. Such nodes would lie among its objects, and slow malloc() ever more. */
#include "base/map.h"

#include <json-c/linkhash.h>

void *percycle_map_get(const struct map *map, const char *key) {
    void *value = NULL;
    if (map->table)
        lh_table_lookup_ex(map->table, key, &value);
    return value;
}

bool percycle_map_set(struct map *map, const char *key, const void *value) {
    enum { FIRST_SLOTS = 16 };
    if (!map->table && !(map->table = lh_kchar_table_new(FIRST_SLOTS, NULL)))
        return false;
    struct lh_entry *entry = lh_table_lookup_entry(map->table, key);
    if (entry)
        entry->v = value;
    return entry || lh_table_insert(map->table, key, value) == 0;
}

size_t percycle_map_count(const struct map *map) {
    return map->table ? (size_t)lh_table_length(map->table) : 0;
}

void percycle_map_free(struct map *map) {
    if (map->table)
        lh_table_free(map->table);
    map->table = NULL;
}
