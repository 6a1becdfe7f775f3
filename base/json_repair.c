#include "base/json_repair.h"

#include "base/text.h"

#include <stdlib.h>

static struct json_object *repaired_object(struct json_object *object) {
    struct json_object *copy = json_object_new_object();
    json_object_object_foreach(object, key, member) {
        char *valid = percycle_valid(key);
        if (valid)
            percycle_json_set(copy, valid, percycle_json_repaired(member));
        free(valid);
    }
    return copy;
}

static struct json_object *repaired_array(const struct json_object *array) {
    struct json_object *copy = json_object_new_array();
    for (size_t i = 0; i < percycle_json_length(array); i++)
        percycle_json_append(copy, percycle_json_repaired(json_object_array_get_idx(array, i)));
    return copy;
}

static struct json_object *repaired_text(const char *text) {
    char *valid = percycle_valid(text);
    struct json_object *copy = valid ? json_object_new_string(valid) : NULL;
    free(valid);
    return copy;
}

struct json_object *percycle_json_repaired(struct json_object *value) {
    switch (json_object_get_type(value)) {
    case json_type_object: return repaired_object(value);
    case json_type_array: return repaired_array(value);
    case json_type_string: return repaired_text(json_object_get_string(value));
    case json_type_double: return percycle_json_new_number(json_object_get_double(value));
    default: return json_object_get(value);
    }
}
