#include "record/build/stacks/stack_folding.h"
#include "support/unit.h"

enum { DEPTH = 60, PLACES = 7, MINE = 3 };

/* Folding goes by the number of stacks alone, so blank ones serve. */
static lc_folding fold_among(size_t stacks, lc_stack_folder *folder, lc_stack_level *levels, uint64_t *seed) {
    lc_symbol_context symbols = {.profile = lc_profile_new()};
    lc_address_space space = {.symbols = &symbols};
    size_t real_count = symbols.profile->stacks.count;
    symbols.profile->stacks.count = stacks;
    levels[0] = (lc_stack_level){.address = PLACES + 1};
    for (size_t i = 1; i < DEPTH; i++) levels[i] = (lc_stack_level){.address = 1 + random_below(seed, PLACES)};
    lc_folding folding = lc_fold_stack(folder, &space, levels, DEPTH);
    symbols.profile->stacks.count = real_count;
    lc_profile_free(symbols.profile);
    return folding;
}

static size_t kept_at(const lc_stack_level *levels, uint64_t address) {
    size_t count = 0;
    for (size_t i = 0; i < DEPTH; i++) count += !levels[i].is_left_out && levels[i].address == address;
    return count;
}

static size_t innermost_at(const lc_stack_level *levels, uint64_t address) {
    size_t found = 0;
    for (size_t i = 0; i < DEPTH; i++)
        if (levels[i].address == address) found = i;
    return found;
}

TEST(a_small_tree_keeps_every_frame) {
    lc_stack_folder folder = {0};
    lc_stack_level levels[DEPTH];
    assert_int_equal(fold_among(100000, &folder, levels, &(uint64_t){1}).first_change, DEPTH);
    for (size_t i = 0; i < DEPTH; i++) assert_false(levels[i].is_left_out);
}

TEST(a_large_tree_keeps_the_innermost_of_equal_frames) {
    lc_stack_folder folder = {0};
    lc_stack_level levels[DEPTH];
    for (uint64_t seed = 1, round = 0; round < 200; round++) {
        lc_folding folding = fold_among(1000000, &folder, levels, &seed);
        assert_true(!folding.is_cut && levels[folding.first_change].is_left_out);
        for (size_t i = 0; i < folding.first_change; i++) assert_false(levels[i].is_left_out);
        for (size_t i = 0; i < DEPTH; i++) {
            assert_int_equal(kept_at(levels, levels[i].address), 1);
            assert_false(levels[innermost_at(levels, levels[i].address)].is_left_out);
        }
    }
    lc_stack_folder_free(&folder);
}

TEST(a_huge_tree_keeps_my_innermost_line_its_callee_and_the_leaf) {
    enum { NO = 1, YES };
    lc_stack_folder folder = {0};
    for (uint64_t address = 1; address <= PLACES; address++)
        *lc_map_at(&folder.is_mine, address) = address == MINE ? YES : NO;
    lc_stack_level levels[DEPTH];
    for (uint64_t seed = 1, round = 0; round < 200; round++) {
        assert_true(fold_among(10000000, &folder, levels, &seed).is_cut);
        size_t line = innermost_at(levels, MINE);
        for (size_t i = 0; i < DEPTH; i++)
            assert_int_equal(!levels[i].is_left_out, i == line || i == line + 1 || i == DEPTH - 1);
    }
    lc_stack_folder_free(&folder);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_small_tree_keeps_every_frame),
        cmocka_unit_test(a_large_tree_keeps_the_innermost_of_equal_frames),
        cmocka_unit_test(a_huge_tree_keeps_my_innermost_line_its_callee_and_the_leaf),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
