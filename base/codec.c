#include "base/codec.h"

#include "base/json.h"

#include <math.h>
#include <string.h>

/* Every list has this layout, whatever the type of its items. It is copied in and out, for the sake of aliasing. */
struct any_list {
    char *items;
    size_t count;
};

static struct any_list list_at(const void *value) {
    struct any_list list;
    memcpy(&list, value, sizeof list);
    return list;
}

/* Returns room for the item after the last, or NULL. The caller counts the item if it keeps it. */
static void *make_room(struct arena *arena, struct any_list *list, size_t item_size) {
    char *items = percycle_arena_grow(arena, list->items, list->count, item_size);
    list->items = items ? items : list->items;
    return items ? items + list->count * item_size : NULL;
}

void percycle_codec_clear(const struct codec *codec, void *value) {
    memset(value, 0, codec->size);
    if (codec == &percycle_number_codec)
        *(double *)value = NAN;
    for (const struct member *member = codec->members; member && member->codec; member++)
        percycle_codec_clear(member->codec, (char *)value + member->offset);
}

struct json_object *percycle_codec_encode(const struct codec *codec, const void *value) {
    return codec->encode(codec, value);
}

bool percycle_codec_decode(const struct codec *codec, struct arena *arena, struct json_object *json, void *value) {
    percycle_codec_clear(codec, value);
    return json && codec->decode(codec, arena, json, value);
}

void percycle_codec_copy(const struct codec *codec, struct arena *arena, void *into, const void *from) {
    struct json_object *json = percycle_codec_encode(codec, from);
    percycle_codec_decode(codec, arena, json, into);
    json_object_put(json);
}

void percycle_codec_fill(const struct codec *codec, struct arena *arena, void *into, const void *from) {
    struct json_object *held = percycle_codec_encode(codec, into), *offered = percycle_codec_encode(codec, from);
    if (held && offered) {
        json_object_object_foreach(held, key, value) {
            (void)value;
            json_object_object_del(offered, key);
        }
        codec->decode(codec, arena, offered, into);
    }
    arena->failed |= !held || !offered;
    json_object_put(held);
    json_object_put(offered);
}

bool percycle_codec_equal(const struct codec *codec, const void *left, const void *right) {
    struct json_object *a = percycle_codec_encode(codec, left), *b = percycle_codec_encode(codec, right);
    bool is_equal = json_object_equal(a, b);
    json_object_put(a);
    json_object_put(b);
    return is_equal;
}

static void encode_other_members(struct json_object *object, const struct named_texts *others) {
    for (size_t i = 0; i < others->count; i++)
        if (!json_object_object_get(object, others->items[i].name))
            percycle_json_set(object, others->items[i].name, json_tokener_parse(others->items[i].text));
}

struct json_object *percycle_codec_encode_struct(const struct codec *codec, const void *value) {
    struct json_object *object = json_object_new_object();
    for (const struct member *member = codec->members; member->codec; member++) {
        const void *place = (const char *)value + member->offset;
        if (member->key)
            percycle_json_set(object, member->key, percycle_codec_encode(member->codec, place));
        else
            encode_other_members(object, place);
    }
    return object;
}

static void keep_other_member(struct arena *arena, struct named_texts *others, const char *key,
                              struct json_object *json) {
    struct json_object *strict = percycle_json_repaired(json);
    const char *line = percycle_json_line(strict);
    if (line)
        ARENA_APPEND(
            arena, *others,
            (struct named_text){percycle_arena_text(arena, "%s", key), percycle_arena_text(arena, "%s", line)});
    json_object_put(strict);
}

/* OTHER_MEMBERS comes last in a table, and so gets each key that no member before it took. */
bool percycle_codec_decode_struct(const struct codec *codec, struct arena *arena, struct json_object *json,
                                  void *value) {
    if (!json_object_is_type(json, json_type_object))
        return false;
    json_object_object_foreach(json, key, member_json) {
        for (const struct member *member = codec->members; member->codec; member++) {
            void *place = (char *)value + member->offset;
            if (!member->key)
                keep_other_member(arena, place, key, member_json);
            else if (strcmp(member->key, key) == 0 && percycle_codec_decode(member->codec, arena, member_json, place))
                break;
        }
    }
    return true;
}

struct json_object *percycle_codec_encode_list(const struct codec *codec, const void *value) {
    struct any_list list = list_at(value);
    struct json_object *array = list.items ? json_object_new_array() : NULL;
    for (size_t i = 0; array && i < list.count; i++)
        percycle_json_append(array, percycle_codec_encode(codec->item, list.items + i * codec->item->size));
    return array;
}

bool percycle_codec_decode_list(const struct codec *codec, struct arena *arena, struct json_object *json, void *value) {
    if (!json_object_is_type(json, json_type_array))
        return false;
    struct any_list list = {0};
    void *item = make_room(arena, &list, codec->item->size);
    for (size_t i = 0; item && i < percycle_json_length(json); i++) {
        if (percycle_codec_decode(codec->item, arena, json_object_array_get_idx(json, i), item)) {
            list.count++;
            item = make_room(arena, &list, codec->item->size);
        }
    }
    memcpy(value, &list, sizeof list);
    return true;
}

struct json_object *percycle_codec_encode_pointer(const struct codec *codec, const void *value) {
    const void *item;
    memcpy(&item, value, sizeof item);
    return item ? percycle_codec_encode(codec->item, item) : NULL;
}

bool percycle_codec_decode_pointer(const struct codec *codec, struct arena *arena, struct json_object *json,
                                   void *value) {
    void *item = percycle_arena_alloc(arena, codec->item->size);
    if (!item || !percycle_codec_decode(codec->item, arena, json, item))
        return false;
    memcpy(value, &item, sizeof item);
    return true;
}

/* An item of a named list is a name, followed by one value of the codec's `item`. */
static size_t named_item_size(const struct codec *codec) {
    return sizeof(const char *) + codec->item->size;
}

_Static_assert(sizeof(struct named_number) == sizeof(const char *) + sizeof(double), "a named item has no padding");

static struct json_object *encode_named(const struct codec *codec, const void *value) {
    struct any_list list = list_at(value);
    struct json_object *object = list.items ? json_object_new_object() : NULL;
    for (size_t i = 0; object && i < list.count; i++) {
        const char *const *name = (const void *)(list.items + i * named_item_size(codec));
        percycle_json_set(object, *name, percycle_codec_encode(codec->item, name + 1));
    }
    return object;
}

static bool decode_named(const struct codec *codec, struct arena *arena, struct json_object *json, void *value) {
    if (!json_object_is_type(json, json_type_object))
        return false;
    struct any_list list = {0};
    const char **name = make_room(arena, &list, named_item_size(codec));
    json_object_object_foreach(json, key, member) {
        if (name && percycle_codec_decode(codec->item, arena, member, name + 1)) {
            *name = percycle_arena_text(arena, "%s", key);
            list.count++;
            name = make_room(arena, &list, named_item_size(codec));
        }
    }
    memcpy(value, &list, sizeof list);
    return true;
}

const struct codec percycle_texts_codec = LIST_CODEC(&percycle_text_codec);
const struct codec percycle_named_texts_codec = {sizeof(struct named_texts), encode_named, decode_named,
                                                 .item = &percycle_text_codec};
const struct codec percycle_named_numbers_codec = {sizeof(struct named_numbers), encode_named, decode_named,
                                                   .item = &percycle_number_codec};
