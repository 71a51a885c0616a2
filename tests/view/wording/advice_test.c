#include "view/wording/advice.h"

#include "support/loop_sketch.h"

/* Takes over the profile. Each tip must hold its part. */
static void assert_tips(lc_profile *profile, bool shows_findings, size_t count, const char *const *parts) {
    lc_selection selection = select_by(profile, (lc_query){0});
    lc_advice advice = lc_advise(&selection, shows_findings);
    assert_int_equal(advice.tips.count, count);
    for (size_t i = 0; i < count; i++)
        if (!strstr(advice.tips.items[i], parts[i])) fail_msg("'%s' lacks '%s'", advice.tips.items[i], parts[i]);
    lc_advice_free(&advice);
    lc_selection_free(&selection);
    lc_profile_free(profile);
}

#define TIPS(...) LC_COUNT_OF(((const char *[]){__VA_ARGS__})), ((const char *[]){__VA_ARGS__})

static void sketch_in_kernel(lc_profile *profile, const char *stack, uint32_t count) {
    lc_stack_id caller = sketch_stack(profile, 0, stack);
    sketch_sample(profile, (lc_sample){.stack = lc_profile_add_stack(profile, caller, lc_profile_kernel_frame(profile)),
                                       .count = count});
}

TEST(each_kind_of_work_in_the_kernel_has_its_own_cure) {
    static const char *const cases[][2] = {
        {"f@/a.c:1", "Fresh memory from the kernel takes 100%, all at a.c:1. Each new page"},
        {"f@/a.c:1;__memset_avx2", "Fresh memory"},
        {"f@/a.c:1;malloc;_int_malloc", "Fresh memory"},
        {"f@/a.c:1;free;_int_free;sbrk;brk", "Fresh memory"},
        {"f@/a.c:1;munmap", "Fresh memory"},
        {"f@/a.c:1;__GI___libc_write", "Reading and writing takes 100%, all at a.c:1. Each call"},
        {"f@/a.c:1;read", "gather small pieces"},
        {"f@/a.c:1;fdatasync", "Call fsync once"},
        {"f@/a.c:1;stat", "Time in the kernel takes 100%, all at a.c:1. Make fewer system calls"},
        {"f@/a.c:1;clone3", "Time in the kernel"},
    };
    for (size_t i = 0; i < LC_COUNT_OF(cases); i++) {
        lc_profile *profile = lc_profile_new();
        sketch_in_kernel(profile, cases[i][0], 100);
        assert_tips(profile, true, TIPS(cases[i][1]));
    }
}

TEST(formatting_has_the_cure_of_its_library_and_takes_in_the_causes_below_it) {
    static const char *const cases[][2] = {
        {"f@/a.c:1;fprintf;malloc", "Converting to or from text takes 100%, all at a.c:1. Write and read the numbers"},
        {"f@/a.cc:1;std::ostream::operator<<;vsnprintf", "std::to_chars"},
        {"f@/a.f90:1;_gfortran_transfer_array_write;snprintf", "form='unformatted'"},
        {"f@/a.rs:1;core::fmt::write", "to_le_bytes"},
        {"f@/a.jl:1;println@/usr/share/julia/base/strings/io.jl:75;lock@/usr/share/julia/base/lock.jl:1",
         "write(io, A)"},
    };
    for (size_t i = 0; i < LC_COUNT_OF(cases); i++) {
        lc_profile *profile = lc_profile_new();
        sketch(profile, cases[i][0], 100);
        assert_tips(profile, true, TIPS(cases[i][1]));
    }
}

TEST(my_own_functions_are_no_chore_whatever_their_names) {
    lc_profile *profile = lc_profile_new();
    sketch(profile, "f@/a.c:1;my_printf@/a.c:9", 50);
    sketch(profile, "f@/a.c:1;fprintf;write@/a.c:20", 50);
    assert_tips(profile, true, 0, NULL);
}

TEST(the_writes_under_printf_are_blamed_only_where_they_cost_more_than_the_text) {
    for (uint32_t writes = 20; writes < 100; writes += 70) {
        lc_profile *profile = lc_profile_new();
        sketch(profile, "f@/a.c:1;printf", 100 - writes);
        sketch_in_kernel(profile, "f@/a.c:1;printf;write", writes);
        assert_tips(profile, true, TIPS(writes < 50 ? "from text takes 100%" : "Reading and writing takes 90%"));
    }
}

TEST(a_tip_never_repeats_a_finding_that_the_reader_sees) {
    assert_tips(sketch_kernel(), true, TIPS("fsync"));
    assert_tips(sketch_kernel(), false, TIPS("memory takes 60%, all at kernel.c:5. Each step jumps 16 KiB.", "fsync"));

    lc_profile *profile = sketch_kernel();
    sketch_sample(profile, (lc_sample){.stack = stalled(profile, IN_SUM(4), LC_STALL_MEMORY), .count = 400});
    sketch_sample(profile, (lc_sample){.stack = stalled(profile, IN_SUM(2), LC_STALL_MEMORY), .count = 600});
    assert_tips(profile, true, TIPS("memory takes another 30%, all at kernel.c:2. Go through the data"));

    profile = sketch_kernel();
    sketch_sample(profile, (lc_sample){.stack = stalled(profile, IN_SUM(5), LC_STALL_BRANCH), .count = 1000});
    assert_tips(profile, true, TIPS("Branch misprediction takes 50%, all at kernel.c:5. Compute both"));
}

static lc_profile *sketch_dispatch(uint32_t line_of_finding) {
    lc_profile *profile = lc_profile_new();
    sketch(profile, "f@/a.jl:3;ijl_apply_generic", 9000);
    sketch(profile, "g@/a.jl:9;ijl_gc_collect", 3000);
    lc_profile_add_finding(profile, (lc_finding){lc_profile_intern(profile, "/a.jl"), line_of_finding,
                                                 lc_profile_intern(profile, "unspecialised"),
                                                 lc_profile_intern(profile, "Add `where {F}`"), 0});
    return profile;
}

TEST(a_finding_of_inference_takes_the_place_of_the_advice_on_its_line) {
    assert_tips(sketch_dispatch(3), true, TIPS("Garbage collection takes 25%"));
    assert_tips(sketch_dispatch(3), false, TIPS("all at a.jl:3. Add `where {F}`", "Garbage collection takes 25%"));
    assert_tips(sketch_dispatch(20), true, TIPS("Give fields, containers", "Garbage collection takes 25%"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_kind_of_work_in_the_kernel_has_its_own_cure),
        cmocka_unit_test(formatting_has_the_cure_of_its_library_and_takes_in_the_causes_below_it),
        cmocka_unit_test(my_own_functions_are_no_chore_whatever_their_names),
        cmocka_unit_test(the_writes_under_printf_are_blamed_only_where_they_cost_more_than_the_text),
        cmocka_unit_test(a_tip_never_repeats_a_finding_that_the_reader_sees),
        cmocka_unit_test(a_finding_of_inference_takes_the_place_of_the_advice_on_its_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
