#include <locale.h>
#include <yajl/yajl_tree.h>

#include "answer/views.h"
#include "format/folded/folded.h"
#include "support/sketch.h"
#include "ui/text/draw.h"

typedef enum { REPORT, ASCII_REPORT, TREE, TOP_DOWN, SOURCE, JSON, FOLDED } screen;

static bool edited_file(const char *path __attribute__((unused)), lc_buffer *contents) {
    lc_buffer_add_text(contents, "edited\n");
    return true;
}

/* At 80 columns. Frees the profile, and the caller frees the text. */
static char *draw(lc_profile *profile, screen which) {
    char *text;
    size_t length;
    lc_terminal terminal = {.stream = open_memstream(&text, &length), .width = 80, .unicode = which != ASCII_REPORT};
    lc_selection selection = select_by(profile, (lc_query){0});
    lc_summary summary = lc_summarise(&selection);
    lc_top_view top = lc_view_highlights(&selection, NULL, LC_BY_LINE, 12);
    lc_outline_view outline =
        lc_view_outline(&selection, which == TREE ? LC_TREE_BY_LINE : LC_TREE_TOP_DOWN, (lc_order){0}, 40);
    lc_listing_view listing = lc_view_listing(&selection, NULL, NULL, 0, edited_file);
    lc_report report = lc_view_report(&selection, &(lc_query){0}, 24);
    if (which == REPORT || which == ASCII_REPORT) lc_draw_report(&terminal, &report);
    if (which == TREE || which == TOP_DOWN) lc_draw_outline(&terminal, &outline, &summary);
    if (which == SOURCE) lc_draw_listing(&terminal, &listing, &summary);
    if (which == JSON) lc_json_top(terminal.stream, &top);
    if (which == FOLDED) lc_write_folded(terminal.stream, &selection);
    assert_int_equal(fclose(terminal.stream), 0);
    lc_report_free(&report);
    lc_listing_view_free(&listing);
    lc_outline_view_free(&outline);
    lc_top_view_free(&top);
    lc_summary_free(&summary);
    lc_selection_free(&selection);
    lc_profile_free(profile);
    return text;
}

static void expect(lc_profile *profile, screen which, const char *expected) {
    char *text = draw(profile, which);
    assert_string_equal(text, expected);
    free(text);
}

TEST(the_report_lines_up_and_disarms_control_characters) {
    expect(sketch_solver(), REPORT,
           "\n1.00 s of CPU in 1.25 s, 1,000 samples (time spent, not calls)\n\n"
           "   time  share       line       source                          why\n"
           " 600 ms    60% ████  solve.c:2  sort(cells);                    in qsort\n"
           " 300 ms    30% ██    solve.c:3  sum += 重み * cell; /* ?[2J */\n"
           " 100 ms    10% ▋     (code that is not yours)                   in libc.so.6\n\n");
}

TEST(a_program_that_was_queued_for_a_processor_is_not_said_to_have_waited) {
    for (int64_t queued = 0; queued <= 1900000000; queued += 1900000000) {
        lc_profile *profile = lc_profile_new();
        sketch(profile, "main@/home/me/a.c:1", 20);
        profile->info = (lc_info){.duration = 2000000000, .cpu_time = 20000000, .complete = true, .queued = queued};
        lc_selection selection = select_by(profile, (lc_query){0});
        lc_summary summary = lc_summarise(&selection);
        assert_non_null(strstr(summary.caveats.items[0], queued ? "queued for a processor" : "mostly waited"));
        lc_summary_free(&summary);
        lc_selection_free(&selection);
        lc_profile_free(profile);
    }
}

TEST(a_thin_report_says_what_fell_short) {
    lc_profile *profile = lc_profile_new();
    sketch(profile, "_start;memcpy", 20);
    sketch_sample(profile,
                  (lc_sample){.stack = sketch_stack(profile, lc_profile_truncated_root(profile), "é"), .count = 5});
    profile->info = (lc_info){.cpu_time = 100000000, .lost = 25};
    lc_profile_add_note(profile, "The disk was full.");
    expect(profile, ASCII_REPORT,
           "\n25.0 ms of CPU, 25 samples (time spent, not calls)\n\n"
           "  time  share       function  where\n"
           " 20 ms    80% ####  memcpy    libc.so.6\n"
           "  5 ms    20% #     ?         libc.so.6\n\n"
           "Note: Too few samples to trust: a share may be off by 20 points. Give the\n"
           "      program more work, or record with --rate 10000.\n"
           "Note: No line of yours was found, so all frames are shown. To count installed\n"
           "      code as yours, use --mine PATH.\n"
           "Note: 50% of the samples (25) were lost, so the shares may be skewed. Try a\n"
           "      lower --rate.\n"
           "Note: 20% of the stacks did not reach their root, so their callers lack that\n"
           "      cost. To see them: --all --under '[truncated]'\n"
           "Note: No sample covers 75.0 ms (75%) of the 100 ms of CPU time that the kernel\n"
           "      counted.\n"
           "Note: The disk was full.\n");
}

TEST(the_report_sets_compiling_and_waiting_apart_and_shows_findings) {
    lc_profile *profile = lc_profile_new();
    sketch(profile, "f@/a.jl:1;ijl_apply_generic", 400);
    sketch(profile, "f@/a.jl:2;jl_type_infer", 600);
    lc_weight wait = {.value = MILLISECONDS(2000)};
    assert_true(lc_profile_add_metric(profile, "wall", "ns", &wait.metric));
    lc_stack_id asleep = sketch_stack(profile, 0, "f@/a.jl:3;sleep@asyncevent.jl:9;ijl_task_get_next;epoll_wait");
    lc_samples_add(&profile->samples, (lc_sample){.stack = asleep, .count = 1}, &wait, 1);
    lc_profile_add_finding(profile,
                           (lc_finding){lc_profile_intern(profile, "/a.jl"), 1, lc_profile_intern(profile, "boxed"),
                                        lc_profile_intern(profile, "x is boxed"), 0});
    expect(profile, REPORT,
           "\n1.00 s of CPU, 1,000 samples (time spent, not calls)\n\n"
           "Running: 400 ms\n"
           "   time  share       line    source  why\n"
           " 400 ms   100% ████  a.jl:1  in f    dispatch 100%\n"
           "                     ↳ x is boxed\n\n"
           "Compiling: 600 ms\n"
           "   time  share       line    source\n"
           " 600 ms   100% ████  a.jl:2  in f\n\n"
           "Waiting, over all threads and tasks: 2.00 s\n"
           " time  share       line    source  why\n"
           "  2 s   100% ████  a.jl:3  in f    waiting 100%\n\n");
}

TEST(findings_above_a_macros_body_are_shown_or_counted) {
    lc_profile *profile = lc_profile_new();
    lc_string file = lc_profile_intern(profile, "/a.jl");
    lc_function head = {.name = lc_profile_intern(profile, "f"), .file = file, .line = 10};
    lc_frame loop = {lc_profile_add_function(profile, head), file, 15, 0};
    lc_stack_id stack = lc_profile_add_stack(profile, 0, lc_profile_add_frame(profile, loop));
    stack = sketch_stack(profile, stack, "macro expansion@simdloop.jl:77;macro expansion@/a.jl:16");
    sketch_sample(profile, (lc_sample){.stack = stack, .count = 1000});
    for (uint32_t line = 9; line <= 13; line++)
        lc_profile_add_finding(profile, (lc_finding){file, line, lc_profile_intern(profile, "boxed"),
                                                     lc_profile_intern(profile, line == 9 ? "outside" : "inside"), 0});
    char *text = draw(profile, REPORT);
    assert_non_null(strstr(text, "line 10: inside"));
    assert_non_null(strstr(text, "2 more in: linecost source"));
    assert_null(strstr(text, "outside"));
    free(text);
}

TEST(the_tree_folds_library_chains) {
    expect(sketch_solver(), TREE,
           "    time  share\n"
           "  600 ms    60% ████  solve.c:2  sort(cells);\n"
           "  600 ms    60% ████  └ qsort → msort  libc.so.6\n"
           "  400 ms    40% ██▋     ├ memcpy  libc.so.6\n"
           "  200 ms    20% █▍      └ strcmp  libc.so.6\n"
           "  300 ms    30% ██    solve.c:3  sum += 重み * cell; /* ?[2J */\n"
           "  100 ms    10% ▋     (code that is not yours)\n");
}

TEST(the_tree_folds_recursion) {
    lc_profile *profile = lc_profile_new();
    lc_stack_id stack = sketch_stack(profile, 0, "main@/a.c:9");
    for (int level = 0; level < 30000; level++) stack = sketch_stack(profile, stack, "descend@/a.c:4");
    sketch_sample(profile, (lc_sample){.stack = sketch_stack(profile, stack, "descend@/a.c:2"), .count = 500});
    expect(profile, TOP_DOWN,
           "    time  share\n"
           "  500 ms   100% ████  a.c:9  main\n"
           "  500 ms   100% ████  └ a.c:4 (30,000 deep)  descend\n"
           "  500 ms   100% ████    └ a.c:2  descend\n");
}

TEST(source_is_the_stored_text_and_says_that_the_file_changed) {
    expect(sketch_solver(), SOURCE,
           "/home/me/solve.c  900 ms, 90%\n"
           "The file has changed since the recording. This is the text as it was then.\n"
           " total     time share\n"
           "                           1  void step(void) {\n"
           "         600 ms   60% ████ 2      sort(cells);\n"
           "         300 ms   30% ██   3      sum += 重み * cell; /* ?[2J */\n"
           "                           4  }\n"
           "                           5  int main(void) {\n"
           "   90%                     6      step();\n"
           "                           7  }\n");
}

TEST(json_is_valid_whatever_the_name) {
    lc_profile *profile = lc_profile_new();
    sketch(profile, "\"é\\\n\xff\xc0\x80", 1);
    char *text = draw(profile, JSON);
    yajl_val document = yajl_tree_parse(text, NULL, 0);
    assert_non_null(document);
    yajl_val row = yajl_tree_get(document, (const char *[]){"rows", NULL}, yajl_t_array)->u.array.values[0];
    assert_string_equal(yajl_tree_get(row, (const char *[]){"name", NULL}, yajl_t_string)->u.string,
                        "\"é\\\n\ufffd\ufffd\ufffd");
    assert_int_equal(yajl_tree_get(row, (const char *[]){"self", NULL}, yajl_t_number)->u.number.i, 1000000);
    assert_non_null(yajl_tree_get(row, (const char *[]){"file", NULL}, yajl_t_null));
    yajl_tree_free(document);
    free(text);
}

TEST(folded_stacks_merge_lines_and_count_samples) {
    lc_profile *profile = lc_profile_new();
    sketch(profile, "main@/a.c:1;a\nb", 2);
    sketch(profile, "main@/a.c:2;a\nb", 3);
    sketch(profile, "", 1);
    expect(profile, FOLDED, "[unknown] 1\nmain;a?b 5\n");
}

int main(void) {
    if (!setlocale(LC_CTYPE, "C.UTF-8")) return 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_report_lines_up_and_disarms_control_characters),
        cmocka_unit_test(a_program_that_was_queued_for_a_processor_is_not_said_to_have_waited),
        cmocka_unit_test(a_thin_report_says_what_fell_short),
        cmocka_unit_test(the_report_sets_compiling_and_waiting_apart_and_shows_findings),
        cmocka_unit_test(findings_above_a_macros_body_are_shown_or_counted),
        cmocka_unit_test(the_tree_folds_library_chains),
        cmocka_unit_test(the_tree_folds_recursion),
        cmocka_unit_test(source_is_the_stored_text_and_says_that_the_file_changed),
        cmocka_unit_test(json_is_valid_whatever_the_name),
        cmocka_unit_test(folded_stacks_merge_lines_and_count_samples),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
