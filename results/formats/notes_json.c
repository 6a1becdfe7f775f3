#include "results/formats/notes_json.h"

#include <fnmatch.h>
#include <string.h>

/* Releases up to 0.2 stored no kinds. These are the notes that they wrote, as patterns for a whole text, so that a
 * user's note which only begins like one stays the user's. The list is closed: it does not follow today's wording. */
#define CASE (1 << NOTES_OF_CASE)
#define REGION (1 << NOTES_OF_REGION)
#define ROW (CASE | REGION)
#define RESULT (1 << NOTES_OF_RESULT)
#define COMPARISON (1 << NOTES_OF_COMPARISON)

static const struct {
    unsigned owners;
    enum note_kind kind;
    const char *pattern;
} stored_notes[] = {
    {CASE, NOTE_DISTURBED, "disturbed: most processes never found the core quiet; those that did read * cycles"},
    {CASE, NOTE_DISTURBED,
     "disturbed: the core was never quiet, so this may read high; a longer --budget waits longer"},
    {CASE, NOTE_DISTURBED,
     "disturbed for most of the run: the figure is from the few processes that found the core quiet"},
    {CASE, NOTE_SPREAD, "the processes disagree by more than 10%; `samples` in the JSON has each"},
    {CASE, NOTE_RARE_COST, "the mean is well above this figure (see mean_cycles_per_call): some calls may be * most"},
    {CASE, NOTE_RARE_COST, "its calls differ: this is the mean of *, and the next * averaged * instructions"},
    {CASE, NOTE_FEW_SAMPLES, "only [0-9]* of [0-9]* rounds ran before the *"},
    {CASE, NOTE_TOO_SHORT, "as fast as an empty loop: the compiler may have optimised the work away; see PERCYCLE_*"},
    {CASE, NOTE_TOO_SHORT, "it is too short for the device's timer, which read 0"},
    {CASE, NOTE_SET_UP, "--cold had nothing to evict: the case gets no memory from percycle_alloc"},
    {CASE, NOTE_THREADS, "some threads share a core"},
    {CASE, NOTE_THREADS, "the kernel kept no more than one of its [0-9]* CPUs busy"},
    {CASE, NOTE_THREADS, "threads that wait for each other make the count vary"},
    {CASE, NOTE_CHILD_ROWS, "some child rows are scaled down to their parent: their share differs from call to call"},
    {CASE, NOTE_CHILD_ROWS, "the child rows are scaled * to this row: with its regions on, the kernel ran over 10% *"},
    {REGION, NOTE_TOO_SHORT, "near the wrapper's own cost *"},
    {REGION, NOTE_CLOCK, "cycles *"},
    {REGION, NOTE_CALLS, "the regions here that found no room: *"},
    {REGION, NOTE_CALLS, "recursive: *"},
    {REGION, NOTE_CALLS, "one call began before percycle_reset, *"},
    {REGION, NOTE_CALLS, "a call was *"},
    {REGION, NOTE_CALLS, "* not timed: *"},
    {ROW, NOTE_EVENT, "* is scaled by time enabled over time running: it was off the PMU for part of the time"},
    {ROW, NOTE_EVENT, "* was counted in only some of these calls"},
    {ROW, NOTE_WORK, "a negative amount of work was given for *, so its total is left out; an int may have overflowed"},
    {ROW, NOTE_WORK, "the total of * overflowed 64 bits, and is left out"},
    {ROW, NOTE_WORK, "the merged runs declare different work per call, so the rates may describe none of them"},
    {ROW, NOTE_MISMATCH, "this row adds up cycles from different clocks"},
    {ROW, NOTE_MISMATCH, "this row adds up figures from different devices"},
    {ROW, NOTE_BELOW_ROOFLINE, "roofline: far below every ceiling, so bound by none: *"},
    {ROW, NOTE_ROOFLINE, "roofline: too fast for float: either its ops are of a narrower type, such as *"},
    {ROW, NOTE_ROOFLINE, "roofline: too fast for *, where its data would lie: it reuses data from a faster level, *"},
    {ROW, NOTE_ROOFLINE, "roofline: above the * ceiling: the declared work is wrong or was optimised away*"},
    {ROW, NOTE_ROOFLINE, "roofline: the peaks have no type '*', so its ops are taken as float"},
    {RESULT, NOTE_ROOFLINE, "roofline: the peaks come from another CPU or kind of core *"},
    {RESULT, NOTE_ROOFLINE, "roofline: the peaks were measured on a busy core, so shares may read high"},
    {RESULT, NOTE_COVERAGE, "missing shards of *: [0-9]*/[0-9]*"},
    {RESULT, NOTE_COVERAGE, "missing ranks of *: [0-9]*"},
    {RESULT, NOTE_COVERAGE, "duplicate results of * were added up as repeated runs: *"},
    {RESULT, NOTE_COVERAGE, "mismatched shards of *: they *"},
    {RESULT, NOTE_COVERAGE, "mismatched ranks of *: they come from jobs of *"},
    {RESULT, NOTE_PARTIAL_PEAKS,
     "the run that measured the peaks was interrupted, so ceilings may be missing or read low"},
    {RESULT, NOTE_PEAKS, "*: all cores together measured less than one alone, *"},
    {RESULT, NOTE_PEAKS, "where the cores were never all quiet at once, and share nothing, *"},
    {RESULT, NOTE_PEAKS, "several files hold peaks; the first is *"},
    {RESULT, NOTE_DISTURBED, "disturbed: the core was never quiet for some ceilings, *"},
    {RESULT, NOTE_MISMATCH, "the merged results differ in *"},
    {RESULT, NOTE_MISMATCH, "different programs have rows of the same ID, which were merged: *"},
    {RESULT, NOTE_SET_UP, "the benchmarks were compiled without optimisation"},
    {RESULT, NOTE_SET_UP, "--in-process: the rounds shared one process, *"},
    {RESULT, NOTE_OTHER, "complexity rows (BigO and RMS) have no time, and are left out"},
    {COMPARISON, NOTE_MISMATCH, "the two sides*different *"},
    {COMPARISON, NOTE_DISTURBED, "* disturbed by a busy core; `percycle ab` needs no quiet"},
    {COMPARISON, NOTE_SET_UP, "both sides load *, so a change in it cannot show"},
};

static enum note_kind kind_of_stored(const char *text, unsigned owners) {
    for (size_t i = 0; i < sizeof stored_notes / sizeof *stored_notes; i++)
        if (stored_notes[i].owners & owners && fnmatch(stored_notes[i].pattern, text, 0) == 0)
            return stored_notes[i].kind;
    if (owners == RESULT)
        return NOTE_OTHER; /* a user can give notes only to rows */
    if (owners != COMPARISON)
        return percycle_note_kind_of_user_text(text);
    /* A comparison carries over the notes of its sides, behind the side's name. */
    if (fnmatch("old: *", text, 0) == 0 || fnmatch("new: *", text, 0) == 0)
        return kind_of_stored(text + strlen("old: "), ROW);
    if (fnmatch("old side: *", text, 0) == 0 || fnmatch("new side: *", text, 0) == 0)
        return kind_of_stored(text + strlen("old side: "), RESULT);
    return NOTE_VERDICT;
}

void percycle_notes_to_json(struct json_object *object, const struct notes *notes) {
    struct json_object *texts = percycle_json_set(object, "notes", json_object_new_array());
    struct json_object *kinds = percycle_json_set(object, "note_kinds", json_object_new_array());
    for (size_t i = 0; i < notes->count; i++) {
        percycle_json_append(texts, json_object_new_string(notes->items[i].text));
        percycle_json_append(kinds, json_object_new_string(percycle_note_kind_name(&notes->items[i])));
    }
}

bool percycle_notes_put(FILE *stream, const struct notes *notes) {
    struct json_object *both = json_object_new_object();
    percycle_notes_to_json(both, notes);
    bool whole =
        percycle_json_put(stream, ",\n \"notes\": ", json_object_get(json_object_object_get(both, "notes"))) &&
        percycle_json_put(stream, ",\n \"note_kinds\": ", json_object_get(json_object_object_get(both, "note_kinds")));
    json_object_put(both);
    return whole;
}

static bool check_texts(const struct json_object *array, const char *key, struct problem *problem) {
    if (array && !json_object_is_type(array, json_type_array))
        return PROBLEM(problem, "'%s' must be an array", key);
    for (size_t i = 0; i < percycle_json_length(array); i++)
        if (!json_object_is_type(json_object_array_get_idx(array, i), json_type_string))
            return PROBLEM(problem, "'%s' must be texts", key);
    return true;
}

static const char *text_at(struct arena *arena, const struct json_object *array, size_t index) {
    return percycle_arena_text(arena, "%s", json_object_get_string(json_object_array_get_idx(array, index)));
}

bool percycle_notes_from_json(struct arena *arena, const struct json_object *object, enum note_owner owner,
                              struct notes *notes, struct problem *problem) {
    const struct json_object *texts = json_object_object_get(object, "notes");
    const struct json_object *kinds = json_object_object_get(object, "note_kinds");
    if (!check_texts(texts, "notes", problem) || !check_texts(kinds, "note_kinds", problem))
        return false;
    /* A script that edits the notes may know nothing of their kinds, which then no longer line up. */
    if (percycle_json_length(kinds) != percycle_json_length(texts))
        kinds = NULL;
    for (size_t i = 0; i < percycle_json_length(texts); i++) {
        const char *text = text_at(arena, texts, i);
        struct note note = kinds ? percycle_note_of_kind(text_at(arena, kinds, i), text)
                                 : (struct note){kind_of_stored(text, 1U << owner), text, NULL};
        ARENA_APPEND(arena, *notes, note);
    }
    return true;
}
