#include "support/round_trip.h"

#define TREE_HEADING "Overhead ╎ [+additional indent] Count File:Line  Function\n=====\n"
#define TABLE_HEADING " Count  Overhead File          Line Function\n =====  ======== ====          ==== ========\n"

TEST(a_pasted_tree_becomes_stacks) {
    static const char text[] = "julia> Profile.print(mincount=2)\n" TREE_HEADING "  ╎10 @Base/client.jl:550  _start()\n"
                               "  ╎ 9  /my work/a.jl:3; (::Solver)(x::Tuple{Int})\n"
                               " 4╎  6  …k/a.jl:7  step!\n"
                               " 2╎+1 2  /lib/libm.so.6:?  sin\n"
                               "  ╎  2  [unknown stackframe]\n"
                               "Total snapshots: 12. Utilization: 100% across all threads and tasks.\n\njulia> \n";
    check_text_format("Profile.print", text,
                      " 2\n"
                      "_start@@Base/client.jl:550 1\n"
                      "_start@@Base/client.jl:550;(::Solver)@/my work/a.jl:3 1\n"
                      "_start@@Base/client.jl:550;(::Solver)@/my work/a.jl:3;[unknown stackframe] 2\n"
                      "_start@@Base/client.jl:550;(::Solver)@/my work/a.jl:3;step!@/my work/a.jl:7 4\n"
                      "_start@@Base/client.jl:550;(::Solver)@/my work/a.jl:3;step!@/my work/a.jl:7;sin 2\n",
                      false);
}

TEST(colours_links_and_no_break_spaces_are_left_out) {
    assert_reads_as("Profile.print",
                    lc_text_of("\033[1m3╎3 \033]8;;file:///a.jl\033\\/a.jl:1\033]8;;\033\\\xc2\xa0 g\033[22m\n"
                               "Total\xc2\xa0snapshots: \033[33m4\033[39m\n"),
                    " 1\ng@/a.jl:1 3\n");
}

TEST(groups_keep_their_threads) {
    check_text_format("Profile.print",
                      TREE_HEADING "Thread 1 (default)\n Task 0x01 Total snapshots: 3. Utilization: 100%\n"
                                   "3╎3 /a.jl:1  f\n\n Task 0x02 Total snapshots: 1. Utilization: 9%\n1╎1 /a.jl:2  g\n"
                                   "Thread 2 (foreign: gc) Total snapshots: 4. Utilization: 100%\n",
                      "<default/1>f@/a.jl:1 3\n<default/1>g@/a.jl:2 1\n<foreign: gc/2>[idle] 4\n", false);
}

TEST(a_flat_table_has_totals_and_no_stacks) {
    static const char text[] = TABLE_HEADING "     7         7 @Base/int.jl    87 +\n"
                                             "     9         2 /my work/a.jl    3 f(x::Int64)\n"
                                             "     9         0 /my work/a.jl    8 main()\n"
                                             "Total snapshots: 9. Utilization: 100%\n";
    check_text_format("Profile.print", text, "+@@Base/int.jl:87 7\nf@/my work/a.jl:3 2\n", false);
    lc_profile *profile = read_as_format("Profile.print", lc_text_of(text));
    assert_noted(profile, "no full stacks");
    assert_top(profile, LC_BY_LINE, "a.jl:3 2 9\na.jl:8 0 9\n");
    lc_profile_free(profile);
}

TEST(a_file_of_a_flat_table_counts_once_where_its_functions_call_each_other) {
    lc_profile *profile = read_as_format("Profile.print", lc_text_of(TABLE_HEADING "4 4 /a.jl 3 f()\n"
                                                                                   "4 0 /a.jl 8 main()\n"
                                                                                   "6 6 /b.jl 1 g()\n"
                                                                                   "Total snapshots: 10\n"));
    assert_top(profile, LC_BY_FILE, "b.jl 6 6\na.jl 4 4\n");
    lc_profile_free(profile);
}

TEST(a_path_that_could_be_two_files_stays_short) {
    assert_reads_as(
        "Profile.print",
        lc_text_of("1╎1 /x/a.jl:1  f\n1╎1 /y/a.jl:1  g\n1╎1 …/a.jl:1  h\n1╎1 …y/a.jl:1  i\nTotal snapshots: 4\n"),
        "f@/x/a.jl:1 1\ng@/y/a.jl:1 1\nh@…/a.jl:1 1\ni@/y/a.jl:1 1\n");
}

TEST(part_of_a_tree_is_read_with_a_warning) {
    lc_profile *profile = read_as_format("Profile.print", lc_text_of(" 3╎    ╎ 3 /a.jl:1  f\n"));
    assert_outline(profile, 0, "[truncated];f@/a.jl:1 3\n");
    assert_noted(profile, "stops at line 1");
    assert_false(profile->info.complete);
    lc_profile_free(profile);
    assert_refused(lc_text_of(TREE_HEADING), "as Profile.print: it ends at line 2");
}

TEST(one_profile_printed_twice_counts_once) {
    lc_profile *profile =
        read_as_format("Profile.print",
                       lc_text_of(TREE_HEADING "3╎3 /a.jl:1  f\nTotal snapshots: 3\n" TABLE_HEADING "3 3 /a.jl 1 f\n"));
    assert_outline(profile, 0, "f@/a.jl:1 3\n");
    assert_noted(profile, "Another profile starts at line 5");
    lc_profile_free(profile);
}

TEST(random_stacks_come_back) {
    for (uint64_t round = 0; round < 200; round++) {
        uint64_t seed = round;
        lc_profile *profile = random_stacks(&seed, true);
        lc_selection tree;
        lc_error error;
        assert_true(lc_select(profile, &(lc_query){.all = true}, &tree, &error));
        lc_buffer text = {0};
        for (uint32_t node = 1; node < tree.node_count; node++) {
            lc_buffer_add_text(&text, "  ╎");
            int depth = 0;
            for (uint32_t up = tree.nodes[node].parent; up; up = tree.nodes[up].parent) depth++;
            if (depth > 4)
                lc_buffer_format(&text, " +%d ", depth - 4);
            else
                lc_buffer_format(&text, "%*s", depth, "");
            lc_import_place place = place_of(profile, tree.nodes[node].frame);
            lc_buffer_format(&text, "%.0f %s:%u%s%s(x::Int)\n", tree.nodes[node].total, place.file.text, place.line,
                             round & 1 ? "; " : "  ", place.name.text);
        }
        lc_buffer_format(&text, "Total snapshots: %.0f\n", tree.cost.value);
        lc_selection_free(&tree);
        assert_reads_back("Profile.print", &text, profile);
    }
}

#define WORK_AND_SLEEP                                                                                                 \
    TREE_HEADING "40╎40 /a.jl:1  hot()\n  ╎120 @Base/task.jl:1228  wait()\n119╎ 120 @Base/task.jl:1216  "        \
                 "poptask(W::B…\n"

static void assert_default_total(const char *text, double expected) {
    lc_profile *profile = read_as_format("Profile.print", lc_text_of(text));
    lc_selection selection;
    lc_error error;
    assert_true(lc_select(profile, &(lc_query){0}, &selection, &error));
    if (selection.cost.value != expected) fail_msg("%g in\n%s", selection.cost.value, text);
    lc_selection_free(&selection);
    lc_profile_free(profile);
}

TEST(sleeping_threads_are_idle) {
    assert_default_total(WORK_AND_SLEEP "Total snapshots: 200. Utilization: 40% across all threads\n", 40);
    assert_default_total(
        "40╎40 /a.jl:1  f\n  ╎120 @Base/task.jl:1228  wait()\nTotal snapshots: 160. Utilization: 25%\n", 40);
    assert_default_total(TABLE_HEADING "39 39 /a.jl 1 f\n1 1 /a.jl 2 f\n120 120 @Base/task.jl 1216 poptask(W)\n"
                                       "Total snapshots: 200. Utilization: 40%\n",
                         40);
}

TEST(waiting_tasks_and_work_without_a_row_are_not_idle) {
    assert_default_total(WORK_AND_SLEEP "Total snapshots: 160\n", 160);
    assert_default_total("10╎10 /a.jl:1  f\nTotal snapshots: 100. Utilization: 100%\n", 100);
    assert_default_total(TABLE_HEADING "40 20 /a.jl 1 f\n120 120 @Base/task.jl 1216 poptask(W)\n"
                                       "Total snapshots: 160. Utilization: 25%\n",
                         40);
}

TEST(printed_allocations_are_bytes_of_any_number) {
    static const char *const texts[] = {
        TREE_HEADING "6000000000╎6000000000 /a.jl:1  f\nTotal snapshots: 6\nTotal bytes: 6000000000\n",
        TABLE_HEADING "6000000000 6000000000 /a.jl 1 f\nTotal snapshots: 6\nTotal bytes: 6000000000\n"};
    for (size_t i = 0; i < LC_COUNT_OF(texts); i++) {
        check_text_format("Profile.print", texts[i], "f@/a.jl:1 6000000000\n", false);
        lc_profile *profile = read_as_format("Profile.print", lc_text_of(texts[i]));
        assert_string_equal(lc_profile_text(profile, profile->metrics.items[0].unit), "bytes");
        lc_profile_free(profile);
    }
}

TEST(collapsed_recursion_counts_each_sample_once) {
    assert_reads_as(
        "Profile.print",
        lc_text_of("  ╎10 /a.jl:1  main\n  ╎ 9 /a.jl:2  recurse\n10╎ 10 /a.jl:3  leaf\nTotal snapshots: 10\n"),
        "main@/a.jl:1;leaf@/a.jl:3 10\n");
}

TEST(the_addresses_of_an_uncombined_tree_are_no_part_of_a_name) {
    assert_reads_as(
        "Profile.print",
        lc_text_of("1╎1 /a.jl:1  0x00007f12345678a0 f(x)\n2╎2 /a.jl:1  0x00007f12345678b4 f(x)\nTotal snapshots: 3\n"),
        "f@/a.jl:1 3\n");
}

TEST(threads_that_sleep_in_c_frames_are_idle) {
    assert_default_total(
        "40╎40 /a.jl:1  f\n  ╎80 @Base/task.jl:1216  poptask(W)\n  ╎ 80 …c/scheduler.c:523  ijl_task_g…\n"
        "80╎  80 …gnu/libc.so.6:?  \n  ╎40 …/gc-stock.c:36  jl_parallel_gc_threadfun\n"
        " 5╎ 5 …/gc-stock.c:20  gc_mark_loop\n35╎ 35 …gnu/libc.so.6:?  \n"
        "Total snapshots: 160. Utilization: 50%\n",
        45);
    assert_default_total(TABLE_HEADING
                         "30 30 /a.jl 1 f\n120 0 @Base/task.jl 1216 poptask(W)\n"
                         "130 130 /lib/libc.so.6 ? [unknown function]\nTotal snapshots: 160. Utilization: 25%\n",
                         40);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pasted_tree_becomes_stacks),
        cmocka_unit_test(groups_keep_their_threads),
        cmocka_unit_test(colours_links_and_no_break_spaces_are_left_out),
        cmocka_unit_test(a_flat_table_has_totals_and_no_stacks),
        cmocka_unit_test(a_file_of_a_flat_table_counts_once_where_its_functions_call_each_other),
        cmocka_unit_test(a_path_that_could_be_two_files_stays_short),
        cmocka_unit_test(part_of_a_tree_is_read_with_a_warning),
        cmocka_unit_test(one_profile_printed_twice_counts_once),
        cmocka_unit_test(random_stacks_come_back),
        cmocka_unit_test(sleeping_threads_are_idle),
        cmocka_unit_test(waiting_tasks_and_work_without_a_row_are_not_idle),
        cmocka_unit_test(printed_allocations_are_bytes_of_any_number),
        cmocka_unit_test(collapsed_recursion_counts_each_sample_once),
        cmocka_unit_test(the_addresses_of_an_uncombined_tree_are_no_part_of_a_name),
        cmocka_unit_test(threads_that_sleep_in_c_frames_are_idle),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
