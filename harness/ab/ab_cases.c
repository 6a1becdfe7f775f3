#include "harness/ab/ab_cases.h"

#include "harness/bench/driver/schedule.h"

#include <math.h>

/* Maps each case's ID to the one binary that has it, or to null if several do. */
static struct json_object *find_owners(const struct build builds[static SIDES]) {
    struct json_object *owners = json_object_new_object();
    for (int side = OLD; owners && side <= NEW; side++) {
        for (const struct binary *binary = builds[side].items; binary < builds[side].items + builds[side].count;
             binary++) {
            for (size_t i = 0; i < binary->cases.count; i++) {
                const char *id = binary->cases.items[i].id;
                if (!json_object_object_get_ex(owners, id, NULL))
                    percycle_json_set_text(owners, id, binary->key);
                else if (!percycle_message_is(owners, id, binary->key))
                    json_object_object_add(owners, id, NULL);
            }
        }
    }
    return owners;
}

static bool add_run(struct roster *roster, struct arena *arena, const struct case_run *run, int side) {
    if (!percycle_roster_find(roster, run->row->id)) {
        percycle_json_set_number(roster->indexes, run->row->id, (double)roster->count);
        ARENA_APPEND(arena, *roster, (struct entry){.id = run->row->id});
    }
    struct entry *entry = arena->failed ? NULL : (struct entry *)percycle_roster_find(roster, run->row->id);
    if (entry)
        entry->duel.runs[side] = *run;
    return entry != NULL;
}

bool percycle_make_roster(struct roster *roster, const struct run_env *env, const struct build builds[static SIDES],
                          struct result *const results[static SIDES]) {
    struct arena *arena = &results[NEW]->arena;
    struct json_object *owners = find_owners(builds);
    *roster = (struct roster){.indexes = json_object_new_object()};
    bool ok = owners && roster->indexes;
    for (int side = NEW; side >= OLD; side--) {
        for (const struct binary *binary = builds[side].items; binary < builds[side].items + builds[side].count;
             binary++) {
            for (size_t i = 0; ok && i < binary->cases.count; i++) {
                const struct bench_case *spec = &binary->cases.items[i];
                const char *id = percycle_json_text(owners, spec->id)
                                     ? spec->id
                                     : percycle_arena_text(arena, "%s:%s", binary->key, spec->id);
                struct case_run run;
                ok = percycle_case_begin(&run, env, &binary->program, spec, id, results[side]) &&
                     add_run(roster, arena, &run, side);
            }
        }
    }
    json_object_put(owners);
    return ok;
}

const struct entry *percycle_roster_find(const struct roster *roster, const char *row_id) {
    double index = percycle_json_number(roster->indexes, row_id);
    return isnan(index) ? NULL : &roster->items[(size_t)index];
}

void percycle_free_roster(struct roster *roster) {
    json_object_put(roster->indexes);
    *roster = (struct roster){0};
}
