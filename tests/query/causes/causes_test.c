#include "support/sketch.h"

static lc_cause cause_of(const char *stack) {
    lc_profile *profile = lc_profile_new();
    sketch(profile, stack, 1);
    lc_selection selection = select_by(profile, (lc_query){.all = true});
    lc_cause ranked[LC_CAUSE_COUNT];
    lc_cause cause = lc_rank_causes(&selection.causes, 1, ranked) ? ranked[0] : LC_CAUSE_NONE;
    lc_selection_free(&selection);
    lc_profile_free(profile);
    return cause;
}

TEST(a_stack_has_one_cause) {
    static const struct {
        const char *stack;
        lc_cause cause;
    } cases[] = {
        {"f@/a.jl:1;ijl_apply_generic;jl_lookup_generic_", LC_CAUSE_DISPATCH},
        {"f@/a.jl:1;ijl_apply_generic;jl_lookup_generic_;jl_typemap_level_assoc_exact", LC_CAUSE_DISPATCH},
        {"f@/a.jl:1;eval_body;ijl_method_def;jl_typemap_intersection_visitor", LC_CAUSE_NONE},
        {"f@/a.jl:1;jl_activate_methods;jl_typemap_intersection_visitor", LC_CAUSE_NONE},
        {"f@/a.jl:1;ijl_apply_generic;sum@reduce.jl:5", LC_CAUSE_NONE},
        {"f@/a.jl:1;ijl_apply_generic;ijl_box_int64", LC_CAUSE_ALLOC},
        {"f@/a.jl:1;ijl_gc_small_alloc;ijl_gc_collect;free", LC_CAUSE_GC},
        {"f@/a.jl:1;jl_type_infer;generator@/a.jl:7;ijl_gc_collect", LC_CAUSE_COMPILE},
        {"f@/a.jl:1;qsort", LC_CAUSE_NATIVE},
        {"f@/a.jl:1;memmove", LC_CAUSE_NONE},
        {"f@/a.jl:1;read@io.jl:3", LC_CAUSE_NONE},
        {"f@/a.jl:1;lock@lock.jl:3;sum@reduce.jl:5", LC_CAUSE_NONE},
        {"f@/a.c:1;memmove", LC_CAUSE_NONE},
        {"f@/a.c:1;read@/a.c:9", LC_CAUSE_NONE},
        {"f@/a.c:1;operator new[];mmap", LC_CAUSE_ALLOC},
        {"f@/a.c:1;__cxa_throw;pthread_mutex_lock", LC_CAUSE_EXCEPTION},
        {"f@/a.c:1;PMPI_Waitall;poll", LC_CAUSE_SPIN},
    };
    for (size_t i = 0; i < LC_COUNT_OF(cases); i++)
        if (cause_of(cases[i].stack) != cases[i].cause) fail_msg("%s", cases[i].stack);
}

static double milliseconds(const lc_profile *profile, lc_query query) {
    lc_selection selection = select_by(profile, query);
    double cost = selection.cost.value / MILLISECONDS(1);
    lc_selection_free(&selection);
    return cost;
}

TEST(causes_choose_samples_and_idle_threads_cost_nothing) {
    lc_profile *profile = lc_profile_new();
    sketch(profile, "f@/a.jl:1", 1);
    sketch(profile, "f@/a.jl:1;jl_type_infer", 2);
    sketch(profile, "f@/a.jl:1;ijl_gc_collect", 4);
    sketch(profile, "f@/a.jl:1;poptask@task.jl:9;ijl_task_get_next;ijl_gc_collect", 8);
    assert_true(milliseconds(profile, (lc_query){0}) == 7);
    assert_true(milliseconds(profile, (lc_query){.all = true}) == 15);
    assert_true(milliseconds(profile, (lc_query){WITH_FILTERS({LC_FILTER_HIDE, "cause:compile"})}) == 5);
    assert_true(milliseconds(profile, (lc_query){WITH_FILTERS({LC_FILTER_NOT_UNDER, "cause:compile"})}) == 5);
    assert_true(milliseconds(profile, (lc_query){WITH_FILTERS({LC_FILTER_UNDER, "cause:spin"})}) == 8);
    lc_query either = {WITH_FILTERS({LC_FILTER_ONLY, "cause:gc"}, {LC_FILTER_ONLY, "cause:compile"})};
    assert_true(milliseconds(profile, either) == 6);
    lc_profile_free(profile);
}

TEST(a_task_does_not_inherit_the_cause_of_its_origin) {
    lc_profile *profile = lc_profile_new();
    lc_frame root = profile->frames.items[0];
    root.function = lc_profile_add_function(profile, (lc_function){.name = lc_profile_intern(profile, "task")});
    root.flags = LC_FRAME_CONTINUES;
    lc_stack_id origin = sketch_stack(profile, 0, "f@/a.jl:1;jl_type_infer");
    lc_stack_id stack = lc_profile_add_stack(profile, origin, lc_profile_add_frame(profile, root));
    sketch_sample(profile, (lc_sample){.stack = stack, .count = 3});
    assert_true(milliseconds(profile, (lc_query){WITH_FILTERS({LC_FILTER_HIDE, "cause:compile"})}) == 3);
    lc_profile_free(profile);
}

TEST(a_session_starts_at_my_code) {
    lc_profile *profile = lc_profile_new();
    sketch(profile, "_start;run@/dev/LineCost/src/a.jl:1;eval@boot.jl:1;f@/a.jl:1;sum@reduce.jl:5", 1);
    lc_selection selection = select_by(profile, (lc_query){.all = true});
    assert_int_equal(selection.node_count, 3);
    assert_string_equal(lc_profile_text(profile, lc_frame_function(profile, selection.nodes[1].frame)->name), "f");
    lc_selection_free(&selection);
    lc_profile_free(profile);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stack_has_one_cause),
        cmocka_unit_test(causes_choose_samples_and_idle_threads_cost_nothing),
        cmocka_unit_test(a_task_does_not_inherit_the_cause_of_its_origin),
        cmocka_unit_test(a_session_starts_at_my_code),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
