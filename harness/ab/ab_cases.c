#include "harness/ab/ab_cases.h"

#include <string.h>

/* This stands for the owner of an ID that several binaries have. */
static const char several[] = "";

/* Maps each case's ID to the key of the one binary that has it, and counts the cases of both sides. */
static bool find_owners(const struct build builds[static SIDES], struct map *owners, size_t *count) {
    for (int side = SIDE_OLD; side <= SIDE_NEW; side++) {
        for (size_t i = 0; i < builds[side].count; i++) {
            const struct binary *binary = &builds[side].items[i];
            for (size_t j = 0; j < binary->cases.count; j++, ++*count) {
                const char *id = binary->cases.items[j].id, *owner = percycle_map_get(owners, id);
                bool is_shared = owner == several || (owner && strcmp(owner, binary->key) != 0);
                if (!percycle_map_set(owners, id, is_shared ? several : binary->key))
                    return false;
            }
        }
    }
    return true;
}

static bool add_run(struct ab_cases *cases, const struct case_run *run, int side) {
    struct case_pair *each = percycle_ab_cases_find(cases, run->row->id);
    if (!each) {
        each = &cases->items[cases->count++];
        each->id = run->row->id;
    }
    each->runs[side] = *run;
    return percycle_map_set(&cases->by_row_id, each->id, each);
}

bool percycle_ab_cases_match(struct ab_cases *cases, const struct run_env *env, const struct build builds[static SIDES],
                             struct result *const results[static SIDES]) {
    struct arena *arena = &results[SIDE_NEW]->arena;
    struct map owners = {0};
    size_t most = 0;
    bool ok = find_owners(builds, &owners, &most);
    *cases = (struct ab_cases){.items = percycle_arena_alloc(arena, most * sizeof *cases->items)};
    ok = ok && cases->items;
    for (int side = SIDE_NEW; side >= SIDE_OLD; side--) {
        for (size_t i = 0; i < builds[side].count; i++) {
            const struct binary *binary = &builds[side].items[i];
            for (size_t j = 0; ok && j < binary->cases.count; j++) {
                const struct bench_case *spec = &binary->cases.items[j];
                const char *id = percycle_map_get(&owners, spec->id) == several
                                     ? percycle_arena_text(arena, "%s:%s", binary->key, spec->id)
                                     : spec->id;
                struct case_run run;
                ok = percycle_case_begin(&run, env, &binary->program, spec, id, results[side]) &&
                     add_run(cases, &run, side);
            }
        }
    }
    percycle_map_free(&owners);
    return ok;
}

struct case_pair *percycle_ab_cases_find(const struct ab_cases *cases, const char *row_id) {
    return percycle_map_get(&cases->by_row_id, row_id);
}

void percycle_ab_cases_free(struct ab_cases *cases) {
    percycle_map_free(&cases->by_row_id);
}
