/* The codecs of single values. codec.c has those that are built from others. */
#include "base/codec.h"
#include "base/json.h"

#include <math.h>
#include <string.h>

/* Defines percycle_NAME_codec. `encoded` is an expression of `value`; `is_fit` and `decoded` are ones of `json`. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `type` is used in declarations. */
#define SCALAR_CODEC(name, type, encoded, is_fit, decoded)                                                             \
    static struct json_object *encode_##name(const struct codec *codec, const void *place) {                           \
        (void)codec;                                                                                                   \
        type value = *(type const *)place;                                                                             \
        return (encoded);                                                                                              \
    }                                                                                                                  \
    static bool decode_##name(const struct codec *codec, struct arena *arena, struct json_object *json, void *place) { \
        (void)codec, (void)arena;                                                                                      \
        if (!(is_fit))                                                                                                 \
            return false;                                                                                              \
        *(type *)place = (decoded);                                                                                    \
        return true;                                                                                                   \
    }                                                                                                                  \
    const struct codec percycle_##name##_codec = {.size = sizeof(type), encode_##name, decode_##name}
/* NOLINTEND(bugprone-macro-parentheses) */

#define IS(type) json_object_is_type(json, json_type_##type)

SCALAR_CODEC(text, const char *, value ? json_object_new_string(value) : NULL, IS(string),
             percycle_arena_text(arena, "%s", json_object_get_string(json)));
SCALAR_CODEC(bytes, const char *, value ? json_object_new_string(value) : NULL, IS(string),
             percycle_arena_path(arena, "%s", json_object_get_string(json)));
SCALAR_CODEC(number, double, percycle_json_new_number(value), !isnan(percycle_json_as_number(json)),
             percycle_json_as_number(json));
SCALAR_CODEC(int, int, json_object_new_int(value), IS(int), json_object_get_int(json));
SCALAR_CODEC(int64, int64_t, json_object_new_int64(value), IS(int), json_object_get_int64(json));
SCALAR_CODEC(uint32, uint32_t, json_object_new_uint64(value), IS(int), (uint32_t)json_object_get_uint64(json));
SCALAR_CODEC(uint64, uint64_t, json_object_new_uint64(value), IS(int), json_object_get_uint64(json));
SCALAR_CODEC(bool, bool, value ? json_object_new_boolean(true) : NULL, IS(boolean), json_object_get_boolean(json));
SCALAR_CODEC(tristate, enum tristate, value ? json_object_new_boolean(value == TRISTATE_TRUE) : NULL, IS(boolean),
             percycle_tristate(json_object_get_boolean(json)));

struct json_object *percycle_codec_encode_enum(const struct codec *codec, const void *value) {
    return json_object_new_string(codec->names[*(const int *)value]);
}

bool percycle_codec_decode_enum(const struct codec *codec, struct arena *arena, struct json_object *json, void *value) {
    (void)arena;
    for (int i = 0; IS(string) && codec->names[i]; i++) {
        if (strcmp(codec->names[i], json_object_get_string(json)) == 0) {
            *(int *)value = i;
            return true;
        }
    }
    return false;
}
