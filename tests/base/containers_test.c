#include <stdio.h>
#include <string.h>

#include "base/buffer.h"
#include "base/error.h"
#include "base/map.h"
#include "base/strings.h"
#include "support/unit.h"

TEST(an_array_keeps_its_items_as_it_grows_and_extends_with_zeros) {
    LC_ARRAY(int) numbers = {0};
    for (int i = 0; i < 1000; i++) LC_PUSH(numbers, i);
    numbers.count = 600;
    LC_EXTEND(numbers, 2000);
    LC_EXTEND(numbers, 5);
    assert_int_equal(numbers.count, 2000);
    for (int i = 0; i < 2000; i++) assert_int_equal(numbers.items[i], i < 600 ? i : 0);
    LC_ARRAY_FREE(numbers);
}

TEST(a_buffer_formats_text_of_every_length) {
    for (int width = 1; width < 100; width++) {
        lc_buffer buffer = {0};
        lc_buffer_add_text(&buffer, "n=");
        lc_buffer_format(&buffer, "%*d", width, 7);
        char expected[128];
        (void)snprintf(expected, sizeof expected, "n=%*d", width, 7);
        assert_string_equal(lc_buffer_text(&buffer), expected);
        assert_int_equal(buffer.count, 2 + width);
        LC_ARRAY_FREE(buffer);
    }
}

TEST(arena_memory_is_zeroed_aligned_and_never_shared) {
    enum { PIECES = 300 };
    lc_arena arena = {0};
    uint64_t seed = 1;
    unsigned char *pieces[PIECES];
    size_t sizes[PIECES];
    for (size_t i = 0; i < PIECES; i++) {
        assert_string_equal(lc_arena_text(&arena, "odd!", 3), "odd");
        sizes[i] = 1 + random_below(&seed, i % 100 == 50 ? 3000000 : 500);
        pieces[i] = lc_arena_alloc(&arena, sizes[i], 1);
        assert_int_equal((uintptr_t)pieces[i] % _Alignof(max_align_t), 0);
        assert_int_equal(pieces[i][0] | pieces[i][sizes[i] - 1], 0);
        memset(pieces[i], (int)(i % 255) + 1, sizes[i]);
    }
    for (size_t i = 0; i < PIECES; i++) {
        assert_int_equal(pieces[i][0], i % 255 + 1);
        assert_int_equal(pieces[i][sizes[i] - 1], i % 255 + 1);
    }
    lc_arena_free(&arena);
}

TEST(a_map_agrees_with_a_plain_array_under_random_changes) {
    enum { KEYS = 200 };
    uint32_t expected[KEYS] = {0};
    lc_map map = {0};
    uint64_t seed = 2;
    for (uint32_t step = 1; step < 5000; step++) {
        uint32_t key = random_below(&seed, KEYS);
        if (random_below(&seed, 2)) {
            *lc_map_at(&map, lc_pair(key, key)) = expected[key] = step;
        } else {
            assert_int_equal(lc_map_remove(&map, lc_pair(key, key)), expected[key]);
            expected[key] = 0;
        }
        for (uint32_t i = 0; i < KEYS; i++) assert_int_equal(lc_map_get(&map, lc_pair(i, i)), expected[i]);
    }
    lc_map_clear(&map);
    for (uint32_t i = 0; i < KEYS; i++) assert_int_equal(lc_map_get(&map, lc_pair(i, i)), 0);
    lc_map_free(&map);
}

TEST(an_index_gives_every_row_with_a_hash) {
    lc_index index = {0};
    for (uint32_t row = 1; row <= 300; row++) lc_index_add(&index, row % 3, row);
    lc_index_search search = lc_index_start(0);
    uint32_t sum = 0;
    for (uint32_t row; (row = lc_index_next(&index, &search));) sum += row;
    assert_int_equal(sum, 3 * 5050);
    lc_index_free(&index);
}

TEST(equal_texts_share_an_id_and_never_move) {
    lc_strings strings = {0};
    assert_int_equal(lc_intern(&strings, NULL) + lc_intern(&strings, ""), 0);
    const char *first = lc_strings_get(&strings, lc_intern(&strings, "name 1")).text;
    for (lc_string i = 0; i < 10000; i++) {
        char text[32];
        (void)snprintf(text, sizeof text, "name %u", i % 5000 + 1);
        assert_int_equal(lc_intern(&strings, text), i % 5000 + 1);
    }
    assert_ptr_equal(lc_strings_get(&strings, 1).text, first);
    assert_int_equal(lc_strings_find(&strings, "name 25", 6), 2);
    assert_int_equal(lc_strings_find(&strings, "name 1\0", 7), 0);
    assert_int_equal(lc_strings_count(&strings), 5001);
    lc_strings_free(&strings);
}

TEST(texts_are_taken_apart_at_their_ends) {
    assert_true(lc_starts_with("solve.jl", "solve") && !lc_starts_with("so", "solve"));
    assert_true(lc_ends_with("solve.jl", ".jl") && !lc_ends_with("l", ".jl"));
    assert_string_equal(lc_base_name("/a/b/solve.jl"), "solve.jl");
    assert_string_equal(lc_base_name("solve.jl"), "solve.jl");
}

TEST(an_error_can_quote_its_own_message) {
    lc_error error;
    lc_error_set(&error, "no space");
    lc_error_set(&error, "cannot write %s: %s", "out", error.message);
    assert_string_equal(error.message, "cannot write out: no space");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_array_keeps_its_items_as_it_grows_and_extends_with_zeros),
        cmocka_unit_test(a_buffer_formats_text_of_every_length),
        cmocka_unit_test(arena_memory_is_zeroed_aligned_and_never_shared),
        cmocka_unit_test(a_map_agrees_with_a_plain_array_under_random_changes),
        cmocka_unit_test(an_index_gives_every_row_with_a_hash),
        cmocka_unit_test(equal_texts_share_an_id_and_never_move),
        cmocka_unit_test(texts_are_taken_apart_at_their_ends),
        cmocka_unit_test(an_error_can_quote_its_own_message),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
