/* A codec describes how one C type stands in JSON. A struct's codec is a table of its members, from which its empty
 * value, its encoding, its decoding and its copy all follow, so that these cannot disagree.
 *
 * An absent value has no key: a NULL text or pointer, NaN, false, TRISTATE_UNKNOWN, or a list whose `items` are NULL.
 * A key whose value has the wrong type reads as absent. Whatever is decoded lives in the arena that was given. */
#ifndef PERCYCLE_BASE_CODEC_H
#define PERCYCLE_BASE_CODEC_H

#include "base/arena.h"

#include <stdint.h>

struct json_object;

/* This is a flag for which false is worth recording too. */
enum tristate { TRISTATE_UNKNOWN, TRISTATE_FALSE, TRISTATE_TRUE };

static inline enum tristate percycle_tristate(bool flag) {
    return flag ? TRISTATE_TRUE : TRISTATE_FALSE;
}

struct named_text {
    const char *name, *text;
};

struct named_number {
    const char *name;
    double value;
};

/* Each of these two lists stands in JSON as an object. */
struct named_texts {
    struct named_text *items;
    size_t count;
};

struct named_numbers {
    struct named_number *items;
    size_t count;
};

struct member {
    const char *key;
    size_t offset;
    const struct codec *codec; /* NULL ends a table */
};

struct codec {
    size_t size;
    /* Returns NULL for an absent value. */
    struct json_object *(*encode)(const struct codec *codec, const void *value);
    /* Fills in an absent value. Returns false if `json` has the wrong type. */
    bool (*decode)(const struct codec *codec, struct arena *arena, struct json_object *json, void *value);
    const struct member *members; /* of a struct */
    const struct codec *item;     /* of a list or a pointer */
    const char *const *names;     /* of an enum; NULL ends them */
};

extern const struct codec percycle_text_codec, percycle_number_codec, percycle_int_codec, percycle_int64_codec,
    percycle_uint32_codec, percycle_uint64_codec, percycle_bool_codec, percycle_texts_codec, percycle_named_texts_codec,
    percycle_named_numbers_codec, percycle_tristate_codec;

/* This one is for a path, whose bytes must stay as they are. The text codec makes valid UTF-8 of them. */
extern const struct codec percycle_bytes_codec;

/* These make the entries of a struct's table. The key is the member's name, and MEMBER picks a codec by its type. */
/* clang-format off */
#define MEMBER_WITH(type, name, codec) {#name, offsetof(type, name), (codec)}
/* C takes an unsigned int for any enum, but never one enum for another. */
enum unrelated_enum { UNRELATED_ENUMERATOR };
#define UNSIGNED_OR_TRISTATE(value) \
    _Generic((value), enum unrelated_enum: &percycle_uint32_codec, default: &percycle_tristate_codec)
#define MEMBER(type, name)                                       \
    MEMBER_WITH(type, name, _Generic(((type *)0)->name,          \
        const char *: &percycle_text_codec,                      \
        double: &percycle_number_codec,                          \
        int: &percycle_int_codec,                                \
        int64_t: &percycle_int64_codec,                          \
        uint64_t: &percycle_uint64_codec,                        \
        bool: &percycle_bool_codec,                              \
        enum tristate: UNSIGNED_OR_TRISTATE(((type *)0)->name),  \
        struct texts: &percycle_texts_codec,                     \
        struct named_texts: &percycle_named_texts_codec,         \
        struct named_numbers: &percycle_named_numbers_codec))

/* This entry is a `struct named_texts` that keeps the keys which the table lacks, each with its JSON, so that they are not lost. */
#define OTHER_MEMBERS(type, name) {NULL, offsetof(type, name), &percycle_named_texts_codec}

/* These are initialisers of a `struct codec`. A list is a struct of `items` and `count`. */
#define STRUCT_CODEC(type, ...) \
    {sizeof(type), percycle_codec_encode_struct, percycle_codec_decode_struct, \
     .members = (const struct member[]){__VA_ARGS__, {0}}}
#define LIST_CODEC(item_codec) \
    {sizeof(struct texts), percycle_codec_encode_list, percycle_codec_decode_list, .item = (item_codec)}
#define POINTER_CODEC(item_codec) \
    {sizeof(void *), percycle_codec_encode_pointer, percycle_codec_decode_pointer, .item = (item_codec)}
#define ENUM_CODEC(...) \
    {sizeof(int), percycle_codec_encode_enum, percycle_codec_decode_enum, \
     .names = (const char *const[]){__VA_ARGS__, NULL}}
/* clang-format on */

/* Makes `value` absent, or each of its members. */
void percycle_codec_clear(const struct codec *codec, void *value);

/* Returns new JSON for the caller to free, or NULL if the value is absent. */
struct json_object *percycle_codec_encode(const struct codec *codec, const void *value);

/* Replaces `value`. Returns false, and leaves it absent, if `json` is NULL or has the wrong type. */
bool percycle_codec_decode(const struct codec *codec, struct arena *arena, struct json_object *json, void *value);

/* Replaces `into` with a deep copy of `from`. */
void percycle_codec_copy(const struct codec *codec, struct arena *arena, void *into, const void *from);

/* Gives a struct a deep copy of each member that it lacks and `from` has. */
void percycle_codec_fill(const struct codec *codec, struct arena *arena, void *into, const void *from);

/* Returns whether the two values have the same JSON, in any order of keys. */
bool percycle_codec_equal(const struct codec *codec, const void *left, const void *right);

/* Only the initialisers above name these. */
struct json_object *percycle_codec_encode_struct(const struct codec *codec, const void *value);
struct json_object *percycle_codec_encode_list(const struct codec *codec, const void *value);
struct json_object *percycle_codec_encode_pointer(const struct codec *codec, const void *value);
struct json_object *percycle_codec_encode_enum(const struct codec *codec, const void *value);
bool percycle_codec_decode_struct(const struct codec *codec, struct arena *arena, struct json_object *json,
                                  void *value);
bool percycle_codec_decode_list(const struct codec *codec, struct arena *arena, struct json_object *json, void *value);
bool percycle_codec_decode_pointer(const struct codec *codec, struct arena *arena, struct json_object *json,
                                   void *value);
bool percycle_codec_decode_enum(const struct codec *codec, struct arena *arena, struct json_object *json, void *value);

#endif
