/* json-c with percycle's rule: what is NULL or not finite is left out, and what is left out reads as NULL or NaN. */
#ifndef PERCYCLE_BASE_JSON_H
#define PERCYCLE_BASE_JSON_H

#include <json-c/json.h>
#include <stdbool.h>
#include <stdio.h>

/* NULL unless `number` is finite. */
struct json_object *percycle_json_new_number(double number);

struct json_object *percycle_json_new_texts(const char *const *texts, size_t count);

/* These take over `value` and return it, or NULL if either argument is. */
struct json_object *percycle_json_set(struct json_object *object, const char *key, struct json_object *value);
struct json_object *percycle_json_append(struct json_object *array, struct json_object *value);

/* Does the same as percycle_json_set(), and faster, for a key that is a constant and not yet in `object`. */
void percycle_json_add_constant(struct json_object *object, const char *key, struct json_object *value);

void percycle_json_set_text(struct json_object *object, const char *key, const char *text);
void percycle_json_set_number(struct json_object *object, const char *key, double number);
void percycle_json_set_flag(struct json_object *object, const char *key, bool flag);

/* The member, if `object` is an object and the member has that type. */
struct json_object *percycle_json_member(const struct json_object *object, const char *key, enum json_type type);
const char *percycle_json_text(const struct json_object *object, const char *key);
double percycle_json_number(const struct json_object *object, const char *key);
bool percycle_json_flag(const struct json_object *object, const char *key);

/* NaN unless `value` is a finite number. */
double percycle_json_as_number(const struct json_object *value);

/* 0 unless `array` is one. */
size_t percycle_json_length(const struct json_object *array);

/* One line, valid until `value` changes or is freed. NULL without memory. */
const char *percycle_json_line(struct json_object *value);

/* Writes `before` and then that line. Takes over `value`. */
bool percycle_json_put(FILE *stream, const char *before, struct json_object *value);

/* json-c takes in more than JSON allows. This returns a copy that is strict JSON: its keys and texts are valid UTF-8,
 * and what is null or not finite is left out. */
struct json_object *percycle_json_repaired(struct json_object *value);

#endif
