/* Structs to and from JSON. */
#include "base/codec.h"
#include "base/json.h"
#include "tests/unit/unit.h"

enum shade { DARK, LIGHT };

struct point {
    double x;
    const char *label;
};

struct record {
    const char *text, *path;
    double number;
    int small;
    uint32_t word;
    uint64_t large;
    bool flag;
    enum tristate maybe;
    enum shade shade;
    struct texts texts;
    struct named_numbers numbers;
    struct point inner, *pointer;
    struct {
        struct point *items;
        size_t count;
    } points;
    struct named_texts others;
};

static const struct codec shade_codec = ENUM_CODEC("dark", "light");
static const struct codec point_codec =
    STRUCT_CODEC(struct point, MEMBER(struct point, x), MEMBER(struct point, label));
static const struct codec pointer_codec = POINTER_CODEC(&point_codec), points_codec = LIST_CODEC(&point_codec);

#define PLAIN(name) MEMBER(struct record, name)
#define WITH(name, codec) MEMBER_WITH(struct record, name, &(codec))
static const struct codec record_codec =
    STRUCT_CODEC(struct record, PLAIN(text), WITH(path, percycle_bytes_codec), PLAIN(number), PLAIN(small), PLAIN(word),
                 PLAIN(large), PLAIN(flag), PLAIN(maybe), WITH(shade, shade_codec), PLAIN(texts), PLAIN(numbers),
                 WITH(inner, point_codec), WITH(pointer, pointer_codec), WITH(points, points_codec),
                 OTHER_MEMBERS(struct record, others));

#define ALWAYS_THERE "'small': 0, 'word': 0, 'large': 0, 'shade': 'dark', 'inner': {}"
#define FULL                                                                                                         \
    "{'text': 'a', 'path': 'b', 'number': 0.1, 'small': -3, 'word': 4294967295, 'large': 18446744073709551615,"      \
    "'flag': true, 'maybe': false, 'shade': 'light', 'texts': ['c', 'd', 'e'], 'numbers': {'f': 1}, 'inner': {'x': " \
    "2},"                                                                                                            \
    "'pointer': {'label': 'g'}, 'points': [{'x': 3}, {}], 'unknown': {'h': [1, 'i']}}"

static struct arena arena;

static struct record decoded(struct arena *into, const char *text) {
    struct record record;
    struct json_object *json = json_tokener_parse(text);
    assert_true(percycle_codec_decode(&record_codec, into, json, &record));
    json_object_put(json);
    return record;
}

static void assert_encodes(const struct record *record, const char *text) {
    struct json_object *got = percycle_codec_encode(&record_codec, record), *wanted = json_tokener_parse(text);
    if (!wanted || !json_object_equal(got, wanted))
        fail_msg("%s is not %s", percycle_json_line(got), text);
    json_object_put(got);
    json_object_put(wanted);
}

TEST(every_type_comes_back_as_it_was) {
    struct record record = decoded(&arena, FULL);
    assert_true(record.large == UINT64_MAX && record.word == UINT32_MAX && record.maybe == TRISTATE_FALSE);
    assert_true(record.shade == LIGHT && isnan(record.pointer->x) && record.points.count == 2);
    assert_encodes(&record, FULL);
}

TEST(an_absent_value_has_no_key_and_an_empty_list_has_one) {
    struct record record;
    percycle_codec_clear(&record_codec, &record);
    assert_true(isnan(record.number) && isnan(record.inner.x));
    assert_encodes(&record, "{" ALWAYS_THERE "}");
    record = decoded(&arena, "{'texts': [], 'text': null}");
    assert_encodes(&record, "{'texts': [], " ALWAYS_THERE "}");
}

TEST(a_value_of_the_wrong_type_reads_as_absent_and_is_kept) {
    struct record record = decoded(&arena, "{'number': 'many', 'pointer': 1, 'texts': ['a', 2, 'b']}");
    assert_true(isnan(record.number) && !record.pointer);
    assert_encodes(&record, "{'number': 'many', 'pointer': 1, 'texts': ['a', 'b'], " ALWAYS_THERE "}");
    assert_false(percycle_codec_decode(&record_codec, &arena, NULL, &record));
    assert_null(record.texts.items);
}

TEST(text_is_repaired_and_bytes_are_not) {
    struct record record = decoded(&arena, "{'text': 'caf\xe9', 'path': 'caf\xe9'}");
    assert_string_equal(record.text, "caf\\xe9");
    assert_string_equal(record.path, "caf\xe9");
}

TEST(a_copy_outlives_its_original) {
    struct arena brief = {0};
    struct record original = decoded(&brief, FULL), copy;
    percycle_codec_copy(&record_codec, &arena, &copy, &original);
    assert_true(percycle_codec_equal(&record_codec, &copy, &original));
    original.points.items[0].x = 4;
    assert_false(percycle_codec_equal(&record_codec, &copy, &original));
    percycle_arena_free(&brief);
    assert_encodes(&copy, FULL);
}

TEST(filling_adds_only_what_is_absent) {
    struct record held = decoded(&arena, "{'text': 'held', 'mine': 1}");
    struct record offered = decoded(&arena, "{'text': 'offered', 'number': 2, 'mine': 3, 'theirs': 4}");
    percycle_codec_fill(&record_codec, &arena, &held, &offered);
    assert_encodes(&held, "{'text': 'held', 'number': 2, 'mine': 1, 'theirs': 4, " ALWAYS_THERE "}");
}

TEST(a_decoded_list_can_grow) {
    struct record record = decoded(&arena, "{'texts': ['a', 'b', 'c'], 'text': 'next in the arena'}");
    for (int i = 0; i < 3; i++)
        ARENA_APPEND(&arena, record.texts, "d");
    assert_encodes(&record, "{'texts': ['a', 'b', 'c', 'd', 'd', 'd'], 'text': 'next in the arena', " ALWAYS_THERE "}");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_type_comes_back_as_it_was),
        cmocka_unit_test(an_absent_value_has_no_key_and_an_empty_list_has_one),
        cmocka_unit_test(a_value_of_the_wrong_type_reads_as_absent_and_is_kept),
        cmocka_unit_test(text_is_repaired_and_bytes_are_not),
        cmocka_unit_test(a_copy_outlives_its_original),
        cmocka_unit_test(filling_adds_only_what_is_absent),
        cmocka_unit_test(a_decoded_list_can_grow),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    percycle_arena_free(&arena);
    return failures;
}
