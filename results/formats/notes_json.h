/* Notes in JSON: their texts under "notes", and their kinds under "note_kinds", in the same order. */
#ifndef PERCYCLE_RESULTS_FORMATS_NOTES_JSON_H
#define PERCYCLE_RESULTS_FORMATS_NOTES_JSON_H

#include "base/json.h"
#include "base/problem.h"
#include "results/model/notes.h"

/* What a list of notes belongs to. It tells which notes a file without "note_kinds" can hold there. */
enum note_owner { NOTES_OF_CASE, NOTES_OF_REGION, NOTES_OF_RESULT, NOTES_OF_COMPARISON };

/* Sets both keys of `object`. */
void percycle_notes_to_json(struct json_object *object, const struct notes *notes);

/* Writes both keys as members of the file's outer object, each after a comma. Returns false without memory. */
bool percycle_notes_put(FILE *stream, const struct notes *notes);

/* Appends the notes of `object`. Returns false, with the key at fault in `problem`, if they are malformed. */
bool percycle_notes_from_json(struct arena *arena, const struct json_object *object, enum note_owner owner,
                              struct notes *notes, struct problem *problem);

#endif
