/* What the report makes of real programs' shapes: flat costs, long statements, wrappers and long names. */
#include <locale.h>

#include "base/buffer.h"
#include "support/loop_sketch.h"
#include "ui/text/draw.h"
#include "ui/text/draw_flame.h"

typedef enum { REPORT, FUNCTIONS, LINES, FLAME } screen;

/* The caller frees the text. */
static char *draw(const lc_profile *profile, screen which, int width, int height) {
    char *text;
    size_t length;
    lc_terminal terminal = {.stream = open_memstream(&text, &length), .width = width, .unicode = true};
    lc_selection selection = select_by(profile, (lc_query){0});
    lc_report report = lc_view_report(&selection, &(lc_query){0}, (size_t)height);
    lc_top_view top = lc_view_top(&selection, which == LINES ? LC_BY_LINE : LC_BY_FUNCTION, (lc_order){0}, 0);
    lc_tree tree = lc_call_tree(&selection, LC_TREE_TOP_DOWN);
    lc_flame boxes = lc_lay_out_flame(&selection, &tree, 0, width);
    if (which == REPORT)
        lc_draw_report(&terminal, &report);
    else if (which == FLAME)
        lc_draw_flame(&terminal, &(lc_flame_picture){&tree, &boxes, &top.labeller, NULL, NULL}, 0, 9);
    else
        lc_draw_top(&terminal, &top);
    assert_int_equal(fclose(terminal.stream), 0);
    LC_ARRAY_FREE(boxes);
    lc_tree_free(&tree);
    lc_top_view_free(&top);
    lc_report_free(&report);
    lc_selection_free(&selection);
    return text;
}

/* The pieces must come in this order. Frees the text. */
static void expect_pieces(char *text, const char *const *pieces) {
    for (const char *at = text; at && *pieces; pieces++)
        if (!(at = strstr(at, *pieces))) fail_msg("no '%s' in\n%s", *pieces, text);
    free(text);
}

#define EXPECT(text, ...) expect_pieces(text, (const char *const[]){__VA_ARGS__, NULL})

static void add_text(lc_profile *profile, const char *path, const char *text) {
    lc_profile_add_source(profile, (lc_source){lc_profile_intern(profile, path), 0, text, strlen(text)});
}

static lc_profile *spread_over_lines(int in_first, int in_second) {
    lc_profile *profile = lc_profile_new();
    for (int line = 1; line <= in_first + in_second; line++) {
        char *stack = lc_format("%s@/a.c:%d", line <= in_first ? "assemble" : "smooth", line);
        sketch(profile, stack, 1000);
        free(stack);
    }
    return profile;
}

TEST(a_flat_profile_leads_with_functions_and_a_tall_terminal_gets_more_rows) {
    lc_profile *profile = spread_over_lines(70, 30);
    EXPECT(draw(profile, REPORT, 80, 24), "function", "70%", "assemble", "30%", "smooth", "line", "a.c:24 ",
           "(76 more)");
    EXPECT(draw(profile, REPORT, 80, 60), "a.c:60 ", "(40 more)");
    lc_profile_free(profile);
    profile = spread_over_lines(4, 2);
    char *text = draw(profile, REPORT, 80, 24);
    assert_null(strstr(text, "function"));
    free(text);
    lc_profile_free(profile);
}

TEST(a_statement_is_one_row_of_the_report_and_its_lines_stay_apart_in_top) {
    lc_profile *profile = lc_profile_new();
    add_text(profile, "/a.c", "x = a * b +\n    c * d;\ny = e;\n");
    sketch(profile, "f@/a.c:1", 3000);
    sketch(profile, "f@/a.c:2", 3000);
    sketch(profile, "f@/a.c:3", 4000);
    EXPECT(draw(profile, REPORT, 80, 24), "60%", "a.c:1-2  x = a * b + c * d;", "40%", "a.c:3");
    EXPECT(draw(profile, LINES, 80, 24), "a.c:3", "a.c:1 ", "a.c:2 ");
    lc_profile_free(profile);
}

static void call(lc_profile *profile, const char *caller, const char *name, uint32_t head, uint32_t count) {
    lc_string file = lc_profile_intern(profile, "/a.c");
    lc_function function = {.name = lc_profile_intern(profile, name), .file = file, .line = head};
    lc_frame frame = {lc_profile_add_function(profile, function), file, head + 1, 0};
    lc_stack_id stack =
        lc_profile_add_stack(profile, sketch_stack(profile, 0, caller), lc_profile_add_frame(profile, frame));
    sketch_sample(profile, (lc_sample){.stack = sketch_stack(profile, stack, "malloc"), .count = count});
}

TEST(a_wrapper_shows_its_callers_and_a_loop_does_not) {
    lc_profile *profile = lc_profile_new();
    add_text(profile, "/a.c",
             "void *xmalloc(size_t n) {\n    void *p = malloc(n);\n    if (!p) abort();\n    return p;\n}\n"
             "void fill(void) {\n    for (;;) malloc(1);\n}\n");
    call(profile, "parse@/b.c:7", "xmalloc", 1, 6000);
    call(profile, "print@/b.c:9", "xmalloc", 1, 2000);
    call(profile, "main@/b.c:20", "fill", 6, 2000);
    char *text = draw(profile, REPORT, 80, 24);
    assert_null(strstr(text, "b.c:20"));
    EXPECT(text, "a.c:2", "called from b.c:7 (75%), b.c:9 (25%)", "a.c:7");
    lc_profile_free(profile);
}

TEST(cut_names_still_differ) {
    static const char *const stacks[] = {
        "very_long_namespace_name::another_long_namespace::Solver::assemble@/x.cpp:1",
        "very_long_namespace_name::another_long_namespace::Solver::smooth@/x.cpp:2",
        "very_long_namespace_one::detail::implementation::numerics::run_the_kernel@/x.cpp:3",
        "very_long_namespace_two::detail::implementation::numerics::run_the_kernel@/x.cpp:4",
        "compute_the_forces_on_all_upper_faces_of_the_hexahedral_elements@/x.cpp:5",
        "compute_the_forces_on_all_lower_faces_of_the_hexahedral_elements@/x.cpp:6",
        "example.org/some/long/import/path/storage.(*Reader).Close@/p/reading/and_a_long_folder/more/util.go:7",
        "example.org/some/long/import/path/storage.(*Writer).Close@/p/writing/and_a_long_folder/more/util.go:7"};
    lc_profile *profile = lc_profile_new();
    for (size_t i = 0; i < LC_COUNT_OF(stacks); i++) sketch(profile, stacks[i], 8000 - 1000 * i);
    for (int width = 60; width <= 120; width++) {
        EXPECT(draw(profile, FUNCTIONS, width, 24), "assemble", "smooth", "one", "two", "upper", "lower", "Reader",
               "Writer");
        EXPECT(draw(profile, LINES, width, 24), "assemble", "smooth", "read", "go:7", "writ", "go:7");
    }
    lc_profile_free(profile);
}

TEST(a_narrow_box_shows_the_function) {
    lc_profile *profile = lc_profile_new();
    sketch(profile, "main@/lulesh.cc:2745;physics::CalcPressure@/lulesh.cc:1969", 20);
    sketch(profile, "main@/lulesh.cc:2745;Integrate@/lulesh.cc:512", 50);
    sketch(profile, "main@/lulesh.cc:2745", 30);
    EXPECT(draw(profile, FLAME, 40, 24), "main lulesh.cc:2745 100%", "├Integrate:512 50%", "├CalcPr…");
    lc_profile_free(profile);
}

TEST(a_negative_cost_has_a_box_and_the_root_is_all) {
    lc_profile *profile = lc_profile_new();
    lc_weight grew = {.value = 600}, shrank = {.value = -200};
    assert_true(lc_profile_add_metric(profile, "inuse_space", "bytes", &grew.metric));
    lc_samples_add(&profile->samples, (lc_sample){.stack = sketch_stack(profile, 0, "main;load"), .count = 1}, &grew,
                   1);
    lc_samples_add(&profile->samples, (lc_sample){.stack = sketch_stack(profile, 0, "main;drop"), .count = 1}, &shrank,
                   1);
    EXPECT(draw(profile, FLAME, 80, 24), "all 100%", "main 100%", "load 150%", "drop -50%");
    EXPECT(draw(profile, REPORT, 200, 24), "400 B", "150%", "load", "-50%", "drop", "negative, by 200 B");
    lc_profile_free(profile);
}

TEST(the_findings_with_most_at_stake_are_spelled_out_in_less_room_than_the_table) {
    static const char long_one[] = "The address comes from another load, anywhere in 128 MB. Sort or group the "
                                   "accesses by address, or make the table smaller.";
    lc_profile *profile = sketch_kernel();
    sketch_finding(profile, 11, "indirect", long_one, 150);
    sketch_finding(profile, 4, "scalar", long_one, 90);
    sketch_finding(profile, 2, "scalar", "This line has no cost.", 900);
    sketch(profile, "main@" KERNEL_PATH ":9", 40);
    char *text = draw(profile, REPORT, 80, 24);
    assert_null(strstr(text, "no cost"));
    EXPECT(text, "kernel.c:5 ", "↳ Each step jumps 16 KiB. Swap the loops.\n", "↳ Its operands are subnormal.\n 200 ms",
           "\n   ↳ The address comes", "smaller.\n 100 ms", "\nAlso: scalar at kernel.c:4. See linecost source\n");
    EXPECT(draw(profile, LINES, 80, 24), "↳ Each step", "↳ Its operands", "↳ The address", "↳ The address");
    lc_profile_free(profile);
}

TEST(an_unoptimised_build_is_named_first_and_once) {
    lc_profile *profile = sketch_kernel();
    sketch_finding(profile, 4, LC_UNOPTIMISED, "It was built with -O0.", 20);
    char *text = draw(profile, REPORT, 80, 24);
    assert_true(lc_starts_with(text, "\nkernel.c: It was built with -O0.\n\n1.00 s of CPU"));
    assert_null(strstr(strstr(text, "of CPU"), "-O0"));
    free(text);
    lc_profile_free(profile);
}

TEST(every_cause_has_a_colour_of_its_own) {
    for (int one = 0; one < LC_CAUSE_COUNT; one++) {
        lc_look look = lc_look_of(LC_BLOCK + one);
        assert_int_not_equal(look.foreground, look.background);
        for (int other = 0; other < one; other++) {
            lc_look taken = lc_look_of(LC_BLOCK + other);
            assert_false(look.foreground == taken.foreground && look.background == taken.background);
        }
    }
}

int main(void) {
    if (!setlocale(LC_CTYPE, "C.UTF-8")) return 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_findings_with_most_at_stake_are_spelled_out_in_less_room_than_the_table),
        cmocka_unit_test(an_unoptimised_build_is_named_first_and_once),
        cmocka_unit_test(every_cause_has_a_colour_of_its_own),
        cmocka_unit_test(a_flat_profile_leads_with_functions_and_a_tall_terminal_gets_more_rows),
        cmocka_unit_test(a_statement_is_one_row_of_the_report_and_its_lines_stay_apart_in_top),
        cmocka_unit_test(a_wrapper_shows_its_callers_and_a_loop_does_not),
        cmocka_unit_test(cut_names_still_differ),
        cmocka_unit_test(a_narrow_box_shows_the_function),
        cmocka_unit_test(a_negative_cost_has_a_box_and_the_root_is_all),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
