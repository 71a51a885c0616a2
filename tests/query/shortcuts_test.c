/* What an interface does to answer sooner must give the answers of the plain way. */
#include "base/buffer.h"
#include "query/calls/tree.h"
#include "query/selection_cache.h"
#include "support/sketch.h"

/* Few frames, so that stacks recurse, and go from my code to a library's and back. */
static lc_profile *random_calls(uint64_t *seed) {
    static const char *const frames[] = {"a@/home/me/a.c:1",
                                         "a@/home/me/a.c:2",
                                         "b@/home/me/a.c:2",
                                         "c@/home/me/c.c:7",
                                         "qsort",
                                         "malloc",
                                         "memcpy",
                                         "read",
                                         "sin",
                                         "cos"};
    lc_profile *profile = sketch_solver();
    for (int stacks = 0; stacks < 60; stacks++) {
        lc_buffer stack = {0};
        lc_buffer_add_text(&stack, "_start");
        for (uint32_t depth = random_below(seed, 12); depth; depth--)
            lc_buffer_format(&stack, ";%s", frames[random_below(seed, LC_COUNT_OF(frames))]);
        sketch(profile, lc_buffer_text(&stack), 1 + random_below(seed, 50));
        LC_ARRAY_FREE(stack);
    }
    return profile;
}

static void assert_same_branch(const lc_tree *a, uint32_t in_a, const lc_tree *b, uint32_t in_b) {
    const lc_branch *left = &a->items[in_a], *right = &b->items[in_b];
    assert_int_equal(left->frame, right->frame);
    assert_int_equal(left->recursion, right->recursion);
    assert_int_equal(left->total.samples, right->total.samples);
    assert_true(left->self == right->self && left->total.value == right->total.value);
    lc_causes causes[] = {lc_branch_causes(a, in_a), lc_branch_causes(b, in_b)};
    assert_memory_equal(&causes[0], &causes[1], sizeof *causes);
    for (in_a = left->first_child, in_b = right->first_child; in_a && in_b;) {
        assert_same_branch(a, in_a, b, in_b);
        in_a = a->items[in_a].next_sibling, in_b = b->items[in_b].next_sibling;
    }
    assert_int_equal(in_a, in_b);
}

TEST(roots_that_grow_in_any_order_make_the_whole_tree) {
    for (uint64_t seed = 1, round = 0; round < 200; round++) {
        lc_profile *profile = random_calls(&seed);
        lc_selection selection =
            select_by(profile, (lc_query){WITH_FILTERS({LC_FILTER_HIDE, round % 2 ? "sin" : "c.c"})});
        lc_tree whole = lc_call_tree(&selection, LC_TREE_BY_LINE), grown = lc_roots_by_line(&selection);
        for (uint32_t roots = (uint32_t)grown.count - 1, first = random_below(&seed, roots), i = 0; i < roots; i++)
            lc_grow_root(&grown, &selection, 1 + (first + i) % roots);
        assert_same_branch(&whole, 0, &grown, 0);
        lc_tree_free(&whole);
        lc_tree_free(&grown);
        lc_selection_free(&selection);
        lc_profile_free(profile);
    }
}

TEST(groundwork_from_other_queries_changes_no_selection) {
    static const lc_filter filters[] = {{LC_FILTER_UNDER, "qsort"},
                                        {LC_FILTER_NOT_UNDER, "cause:alloc"},
                                        {LC_FILTER_HIDE, "b"},
                                        {LC_FILTER_LIBRARY, "/home/me/a.c"}};
    uint64_t seed = 1;
    lc_profile *profile = random_calls(&seed);
    for (size_t row = 0; row < profile->samples.count; row++) profile->samples.times[row] = (int64_t)row;
    lc_selection_cache work = {0};
    for (int round = 0; round < 300; round++) {
        lc_query query = {WITH_FILTERS(filters[random_below(&seed, LC_COUNT_OF(filters))]),
                          .by_time = random_below(&seed, 2), .from = random_below(&seed, 2),
                          .to = 30 + random_below(&seed, 2)};
        lc_selection fresh = select_by(profile, query), reused;
        lc_error error;
        assert_true(lc_select_with(&work, profile, &query, &reused, &error));
        assert_int_equal(reused.node_count, fresh.node_count);
        assert_memory_equal(reused.nodes, fresh.nodes, fresh.node_count * sizeof *fresh.nodes);
        assert_memory_equal(&reused.causes, &fresh.causes, sizeof fresh.causes);
        lc_selection_free(&fresh);
        lc_selection_free(&reused);
    }
    lc_selection_cache_free(&work);
    lc_profile_free(profile);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(roots_that_grow_in_any_order_make_the_whole_tree),
        cmocka_unit_test(groundwork_from_other_queries_changes_no_selection),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
