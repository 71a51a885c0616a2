#include "support/round_trip.h"

TEST(stacks_add_up_whatever_their_order) {
    check_text_format("folded",
                      "# duration: 828\n// a remark 5\nmain;a b;c 2\nmain;a b;cd 3\nmain;a b 1.5\nmain;a\t7\n"
                      "main;a b;c 2\n#12#13;f -4\n 6\nmain;never 0\n",
                      " 6\n#12#13;f -4\nmain;a 7\nmain;a b 1.5\nmain;a b;c 4\nmain;a b;cd 3\n", false);
}

TEST(lines_may_end_in_a_lone_return) {
    assert_reads_as("folded", lc_text_of("a;b 1\ra;c 2\r"), "a;b 1\na;c 2\n");
}

TEST(two_counts_on_every_line_are_two_metrics) {
    lc_profile *profile = read_as_format("folded", lc_text_of("# a remark\na;b 31 33\na;gone 4 0\na;step 2 0 5\n"));
    assert_outline(profile, 0, "a;b 33\na;step 2 5\n");
    assert_outline(profile, 1, "a;b 31\na;gone 4\n");
    assert_noted(profile, "--metric before");
    lc_profile_free(profile);
    assert_reads_as("folded", lc_text_of("a;step 1 3\na;step 2 4\na 5\n"), "a 5\na;step 1 3\na;step 2 4\n");
    profile = read_as_format("folded", lc_text_of("a 1 2\nb 1 2\nc 1 2\nd 1 2\ne 1 2\n"));
    assert_outline(profile, 1, "a 1\nb 1\nc 1\nd 1\ne 1\n");
    lc_profile_free(profile);
}

TEST(names_that_all_end_in_a_number_stay_whole) {
    static const char *const cases[] = {"a;step 1 30\na;step 2 40\n", "a;step 1 3\nb;step 2 4\n",
                                        "a 1 2\nb 1 2\nc 1 2\nd 1 2\ne 1 2\ne 2 2\n"};
    for (size_t i = 0; i < LC_COUNT_OF(cases); i++) assert_reads_as("folded", lc_text_of(cases[i]), cases[i]);
}

TEST(a_name_stays_whole_and_gives_its_place_too) {
    static const char *const cases[][2] = {
        {"work (my app/run.py:8)", "@my app/run.py:8"},
        {"<lambda> (<string>:1)", "@<string>:1"},
        {"block in <main> - lib/a.rb:12", "@lib/a.rb:12"},
        {"step! at /home/me/a.jl:5", "@/home/me/a.jl:5"},
        {"JS:*parse /srv/a.js:10:22", "@/srv/a.js:10"},
        {"JS:~load file:///srv/a.mjs:3:9", "@/srv/a.mjs:3"},
        {"/srv/a.py:main:31", "@/srv/a.py:31"},
        {"solve.c:4_[i]", "@solve.c:4[inlined]"},
        {"flux.F90:40", "@flux.F90:40"},
        {"T0:245906", ""},
        {"java/util/Map.get:12", ""},
        {"ns::f(int)", ""},
    };
    for (size_t i = 0; i < LC_COUNT_OF(cases); i++) {
        char *text = lc_format("%s 1\n", cases[i][0]), *expected = lc_format("%s%s 1\n", cases[i][0], cases[i][1]);
        assert_reads_as("folded", lc_text_of(text), expected);
        free(text);
        free(expected);
    }
}

TEST(a_bad_line_is_skipped_and_named) {
    lc_profile *profile = read_as_format("folded", lc_text_of("a;b 1\n\na;c nan\na;b 2\na;c 1e999\n"));
    assert_outline(profile, 0, "a;b 3\n");
    assert_noted(profile, "Line 3 of this folded file is not a stack and a count. It and 1 more");
    assert_false(profile->info.complete);
    lc_profile_free(profile);
}

TEST(depth_has_a_limit) {
    lc_buffer text = {0};
    for (int i = 0; i < LC_DEEPEST_IMPORT; i++) lc_buffer_add_text(&text, "f;");
    lc_buffer_add_text(&text, "g 1\n");
    assert_refused((lc_text){text.items, text.count}, "as folded: line 1: a stack is deeper than the limit");
    lc_profile_free(read_as_format("folded", (lc_text){text.items + 2, text.count - 2}));
    LC_ARRAY_FREE(text);
}

TEST(random_stacks_come_back) {
    for (uint64_t round = 0; round < 200; round++) {
        uint64_t seed = round;
        lc_profile *profile = random_stacks(&seed, false);
        lc_buffer text = {0};
        for (size_t row = 0; row < profile->samples.count; row++) {
            outline_stack(&text, profile, profile->samples.stacks[row]);
            lc_buffer_format(&text, " %u\n", profile->samples.counts[row]);
        }
        assert_reads_back("folded", &text, profile);
    }
}

TEST(tables_and_logs_that_end_in_numbers_are_refused) {
    static const char *const texts[] = {
        "solve    Main   75.0   30\nparse    Main   25.0   10\n",
        "MemTotal: 16384\nMemFree: 512\n",
        "Epoch 1 loss 0.53\nEpoch 2 loss 0.41\n",
        "2026-01-01 10:00:00 processed 12\n2026-01-01 10:00:01 processed 14\n",
        "1 2 3\n4 5 6\n",
        "step 1; took 5\nstep 2; took 6\nstep 3 of 9; took 6\n",
        "name\tsize\tcount\na\t1\t2\nb\t3\t4\n",
    };
    for (size_t i = 0; i < LC_COUNT_OF(texts); i++) assert_refused(lc_text_of(texts[i]), "not a profile");
    static const char one_level[] = "(below main) 1\n0x0000000000009560 2\noperator new(unsigned long) 3\n";
    assert_reads_as("folded", lc_text_of(one_level), one_level);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stacks_add_up_whatever_their_order),
        cmocka_unit_test(two_counts_on_every_line_are_two_metrics),
        cmocka_unit_test(names_that_all_end_in_a_number_stay_whole),
        cmocka_unit_test(a_name_stays_whole_and_gives_its_place_too),
        cmocka_unit_test(a_bad_line_is_skipped_and_named),
        cmocka_unit_test(depth_has_a_limit),
        cmocka_unit_test(lines_may_end_in_a_lone_return),
        cmocka_unit_test(random_stacks_come_back),
        cmocka_unit_test(tables_and_logs_that_end_in_numbers_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
