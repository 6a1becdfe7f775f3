/* The map from texts to pointers. */
#include "base/map.h"
#include "tests/unit/unit.h"

TEST(a_key_matches_by_its_text_and_keeps_its_last_value) {
    struct map map = {0};
    int first, second;
    char same_text[] = "key";
    assert_null(percycle_map_get(&map, "key"));
    assert_true(percycle_map_set(&map, "key", &first) && percycle_map_set(&map, "", &first));
    assert_true(percycle_map_set(&map, same_text, &second));
    assert_ptr_equal(percycle_map_get(&map, "key"), &second);
    assert_ptr_equal(percycle_map_get(&map, ""), &first);
    assert_null(percycle_map_get(&map, "Key"));
    assert_int_equal(percycle_map_count(&map), 2);
    percycle_map_free(&map);
}

TEST(it_grows_and_is_empty_once_freed) {
    enum { KEYS = 5000 };
    static char keys[KEYS][16];
    struct map map = {0};
    for (int i = 0; i < KEYS; i++) {
        snprintf(keys[i], sizeof keys[i], "%d", i);
        assert_true(percycle_map_set(&map, keys[i], keys[i]));
    }
    assert_int_equal(percycle_map_count(&map), KEYS);
    for (int i = 0; i < KEYS; i++)
        assert_ptr_equal(percycle_map_get(&map, keys[i]), keys[i]);
    percycle_map_free(&map);
    assert_int_equal(percycle_map_count(&map), 0);
    assert_null(percycle_map_get(&map, "1"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_key_matches_by_its_text_and_keeps_its_last_value),
        cmocka_unit_test(it_grows_and_is_empty_once_freed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
