#include "view/source/assembly.h"

#include "base/buffer.h"
#include "support/loop_sketch.h"
#include "view/source/jumps.h"

/* A line for each row: its jumps, and then its mnemonic, line and ms. What the view lacks comes last. */
static void assert_listing(const lc_profile *profile, lc_query query, const char *pattern, const char *expected) {
    lc_selection selection = select_by(profile, query);
    lc_assembly_view view;
    lc_error error;
    if (!lc_view_assembly(&selection, pattern, query.limit, &view, &error)) fail_msg("%s", error.message);
    lc_buffer text = {0};
    for (size_t i = 0; i < view.rows.count; i++) {
        const lc_assembly_row *row = &view.rows.items[i];
        if (row->kind == LC_ROW_INSTRUCTION)
            lc_buffer_format(&text, "%s%.*s:%u %g\n", lc_jumps_figure(&view, row, true).text,
                             (int)strcspn(row->text, " "), row->text, row->label.line, row->self.value / 1e6);
        else
            lc_buffer_format(&text, "%s\n", row->kind == LC_ROW_GAP ? "..." : row->function);
    }
    lc_buffer_add_text(&text, view.lack ? view.lack : "");
    assert_string_equal(lc_buffer_text(&text), expected);
    LC_ARRAY_FREE(text);
    lc_assembly_view_free(&view);
    lc_selection_free(&selection);
}

TEST(a_function_is_listed_in_address_order_with_its_jumps_and_gaps) {
    lc_profile *profile = sketch_kernel();
    assert_listing(profile, (lc_query){0}, "sum",
                   "sum\n"
                   "┌─→xor:3 0\n"
                   "│┌→mov:5 50\n"
                   "││ addsd:5 600\n"
                   "││ inc:4 100\n"
                   "│└─jnz:4 0\n"
                   "└──jb:3 0\n"
                   "...\n"
                   "   ret:6 0\n");
    lc_profile_free(profile);
}

TEST(a_line_has_the_instructions_whose_samples_it_has) {
    lc_profile *profile = sketch_kernel();
    assert_listing(profile, (lc_query){0}, "file:kernel.c:5", "sum\n mov:5 50\n addsd:5 600\n");
    assert_listing(profile, (lc_query){0}, "file:kernel.c:4", "sum\n inc:4 100\n↑jnz:4 0\n");
    lc_profile_free(profile);
}

TEST(a_limit_keeps_the_costliest_and_filters_choose_the_samples) {
    lc_profile *profile = sketch_kernel();
    assert_listing(profile, (lc_query){.limit = 2}, "sum", "sum\n addsd:5 600\n inc:4 100\n");
    assert_listing(profile, (lc_query){.limit = 2, WITH_FILTERS({LC_FILTER_HIDE, "cause:memory"})}, "sum",
                   "sum\n mov:5 50\n...\n inc:4 100\n");

    lc_thread_id helper = lc_profile_add_thread(profile, (lc_thread){.name = lc_profile_intern(profile, "helper")});
    lc_sample sample = lc_samples_get(&profile->samples, 0);
    sample.context = lc_profile_add_context(profile, (lc_context){.thread = helper});
    sample.count = 7;
    sample.time = 500;
    sketch_sample(profile, sample);
    assert_listing(profile, (lc_query){.limit = 1, WITH_FILTERS({LC_FILTER_THREAD, "helper"})}, "sum",
                   "sum\n addsd:5 7\n");
    assert_listing(profile, (lc_query){.limit = 1, .by_time = true, .from = 400, .to = 600}, "sum",
                   "sum\n addsd:5 7\n");
    lc_profile_free(profile);
}

TEST(inlined_library_code_is_on_the_line_that_called_it) {
    lc_profile *profile = lc_profile_new();
    lc_stack_id stack =
        with_flags(profile, sketch_stack(profile, 0, "f@/a.c:2;get@/usr/include/v.h:9"), LC_FRAME_INLINED);
    sketch_sample(profile, (lc_sample){0, stack, 0, 10, sketch_instruction(profile, 16, stack, "mov", 1, 0)});
    assert_listing(profile, (lc_query){0}, "f", "f\n mov:2 10\n");
    assert_listing(profile, (lc_query){.all = true}, "f", "f\n mov:9 10\n");
    lc_profile_free(profile);
}

TEST(it_says_what_is_lacking) {
    lc_profile *profile = sketch_kernel();
    assert_listing(profile, (lc_query){0}, "main",
                   "5.0% of its cost is in code that was too cold to be stored. 95% of its cost is in the functions "
                   "that it calls.");
    profile->instructions.count = profile->sources.count = 0;
    assert_listing(
        profile, (lc_query){0}, "sum",
        "This profile holds no instructions and no source, as after --no-source. Record again without that.");
    profile->info.origin = lc_profile_intern(profile, "pprof");
    assert_listing(
        profile, (lc_query){0}, "sum",
        "This file is another tool's, and holds no instructions. To get them, record with linecost run COMMAND.");
    lc_profile_free(profile);
}

TEST(any_tangle_of_jumps_is_drawn_within_the_lanes) {
    for (uint64_t round = 0, seed = 0; round < 200; round++) {
        lc_profile *profile = lc_profile_new();
        lc_stack_id stack = sketch_stack(profile, 0, "f@/a.c:2");
        for (uint64_t address = 0; address < 30; address++)
            if (random_below(&seed, 8))
                sketch_instruction(profile, address, stack, "jmp", 1, (int32_t)random_below(&seed, 21) - 10);
        lc_selection selection = select_by(profile, (lc_query){0});
        lc_assembly_view view = lc_view_assembly_of_line(&selection, lc_profile_intern(profile, "/a.c"), 2, 0);
        assert_in_range(view.jump_lanes, 1, LC_JUMP_LANES);
        for (size_t i = 0; i < view.rows.count; i++) {
            lc_figure drawn = lc_jumps_figure(&view, &view.rows.items[i], false);
            assert_int_equal(strlen(drawn.text), view.jump_lanes + 1);
            assert_true(!view.rows.items[i].jump || drawn.text[view.jump_lanes] != ' ');
            assert_true(strlen(lc_jumps_figure(&view, &view.rows.items[i], true).text) > view.jump_lanes);
        }
        lc_assembly_view_free(&view);
        lc_selection_free(&selection);
        lc_profile_free(profile);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_function_is_listed_in_address_order_with_its_jumps_and_gaps),
        cmocka_unit_test(a_line_has_the_instructions_whose_samples_it_has),
        cmocka_unit_test(a_limit_keeps_the_costliest_and_filters_choose_the_samples),
        cmocka_unit_test(inlined_library_code_is_on_the_line_that_called_it),
        cmocka_unit_test(it_says_what_is_lacking),
        cmocka_unit_test(any_tangle_of_jumps_is_drawn_within_the_lanes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
