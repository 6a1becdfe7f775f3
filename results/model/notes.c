#include "results/model/notes.h"

#include <string.h>

#define NAME_OF(id, name) name,
static const char *const kind_names[NOTE_KIND_COUNT] = {NOTE_KINDS(NAME_OF)};

const char *percycle_note_kind_name(const struct note *note) {
    return note->foreign_kind ? note->foreign_kind : kind_names[note->kind];
}

struct note percycle_note_of_kind(const char *kind_name, const char *text) {
    for (enum note_kind kind = 0; kind < NOTE_KIND_COUNT; kind++)
        if (strcmp(kind_names[kind], kind_name) == 0)
            return (struct note){kind, text, NULL};
    return (struct note){NOTE_OTHER, text, kind_name};
}

enum note_kind percycle_note_kind_of_user_text(const char *text) {
    /* The manual offers this prefix for a note that only says which code ran. */
    static const char prefix[] = "variant: ";
    return strncmp(text, prefix, strlen(prefix)) == 0 ? NOTE_VARIANT : NOTE_USER;
}

bool percycle_notes_include(const struct notes *notes, const struct note *note) {
    for (size_t i = 0; i < notes->count; i++)
        if (notes->items[i].kind == note->kind && strcmp(notes->items[i].text, note->text) == 0)
            return true;
    return false;
}

bool percycle_notes_have_kind(const struct notes *notes, enum note_kind kind) {
    for (size_t i = 0; i < notes->count; i++)
        if (notes->items[i].kind == kind)
            return true;
    return false;
}

/* The note is made in `scratch`, which this frees, so that one that is there already does not grow the arena. */
static void keep(struct arena *arena, struct notes *notes, struct note note, struct arena *scratch) {
    if (!percycle_notes_include(notes, &note)) {
        note.text = percycle_arena_text(arena, "%s", note.text);
        note.foreign_kind = note.foreign_kind ? percycle_arena_text(arena, "%s", note.foreign_kind) : NULL;
        ARENA_APPEND(arena, *notes, note);
    }
    arena->failed |= !percycle_arena_free(scratch);
}

void percycle_notes_add(struct arena *arena, struct notes *notes, enum note_kind kind, const char *format, ...) {
    struct arena scratch = {0};
    va_list arguments;
    va_start(arguments, format);
    keep(arena, notes, (struct note){kind, percycle_arena_vtext(&scratch, format, arguments), NULL}, &scratch);
    va_end(arguments);
}

void percycle_notes_add_copy(struct arena *arena, struct notes *notes, const char *prefix, const struct note *note) {
    struct arena scratch = {0};
    struct note copy = *note;
    copy.text = percycle_arena_text(&scratch, "%s%s", prefix, note->text);
    keep(arena, notes, copy, &scratch);
}

void percycle_notes_add_all(struct arena *arena, struct notes *notes, const struct notes *more) {
    for (size_t i = 0; i < more->count; i++)
        percycle_notes_add_copy(arena, notes, "", &more->items[i]);
}

void percycle_notes_drop(struct notes *notes, enum note_kind kind) {
    size_t kept = 0;
    for (size_t i = 0; i < notes->count; i++)
        if (notes->items[i].kind != kind)
            notes->items[kept++] = notes->items[i];
    notes->count = kept;
}

const char *percycle_notes_join(struct arena *arena, const struct notes *notes) {
    const char *joined = "";
    for (size_t i = 0; i < notes->count; i++)
        joined = percycle_arena_text(arena, "%s%s%s", joined, i ? "; " : "", notes->items[i].text);
    return joined;
}
