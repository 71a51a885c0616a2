#include "support/round_trip.h"

static const char recording[] = "# cmdline : perf record ./app\n"
                                "Web 2 Content 70/71 [002] 563.250000:    2000000 cpu-clock:u: \n"
                                "\t            11cc inner+0x30\n"
                                "  /src/a.c:4 (inlined)\n"
                                "\t            11cc ns::work(int (*)(), int)+0x30 (/my app (deleted))\n"
                                "  /src/a.c:9 (discriminator 2)\n"
                                "\t            10a0 [unknown] ([unknown])\n"
                                "  ??:0\n"
                                "\n"
                                "app 70/70 [001] 563.500000: PERF_RECORD_LOST lost 12\n"
                                "app 70/70 [001] 563.600000:          1 sched:sched_switch: prev_comm=app prev_pid=70\n"
                                "\tffffffff81000000 schedule+0x1 ([kernel.kallsyms])\n"
                                "\n"
                                "app 70/70 [001] 563.750000:    1000000 cpu-clock:u: \n"
                                "\t            1238 main+0x1d (/app)\n"
                                "  app[1238]\n";

TEST(lines_inlining_threads_times_and_events_are_kept) {
    check_text_format("perf script", recording,
                      "<Web 2 Content/71>[unknown];ns::work(int (*)(), int)@/src/a.c:9;inner@/src/a.c:4[inlined] 1\n"
                      "<app/70>main 1\n",
                      false);
    lc_profile *profile = read_as_format("perf script", lc_text_of(recording));
    assert_string_equal(lc_profile_text(profile, profile->metrics.items[1].name), "cpu-clock:u-period");
    assert_string_equal(lc_profile_text(profile, profile->metrics.items[1].unit), "ns");
    assert_true(profile->samples.weights[1][0] == 2000000);
    assert_outline(profile, 2, "<app/70>schedule 1\n");
    assert_int_equal(profile->samples.times[2], 500000000);
    assert_int_equal(profile->info.lost, 12);
    assert_int_equal(profile->processes.count, 2);
    assert_string_equal(lc_profile_text(profile, profile->info.command), "perf record ./app");
    lc_frame_id inner = profile->stacks.items[profile->samples.stacks[0]].frame;
    assert_string_equal(lc_profile_text(profile, lc_frame_function(profile, inner)->binary), "/my app (deleted)");
    lc_profile_free(profile);
}

TEST(any_usual_choice_of_fields_is_read) {
    static const char *const headings[] = {
        "dd 7 1.5: cycles:", "dd 7 cycles:", "dd 7 [000] 1000 cycles:", "dd 6/7 1000 cycles:", "dd 7", "dd 7 1.5:",
    };
    for (size_t i = 0; i < LC_COUNT_OF(headings); i++) {
        char *text =
            lc_format("%s\n\t1a f (/dd)\n\t2b main (/dd)\n\n%s\n    2b main (/dd)\n", headings[i], headings[i]);
        assert_reads_as("perf script", lc_text_of(text), "<dd/7>main 1\n<dd/7>main;f 1\n");
        free(text);
    }
}

TEST(without_call_graphs_the_heading_holds_the_frame) {
    check_text_format("perf script",
                      "      dd  7  1.5:  20 cycles:  55d7 f+0x30 (/dd)\n  /a.c:4\n"
                      "      dd  7  1.6:  20 cycles:  55d8 g+0x30 (/dd)\n",
                      "<dd/7>f@/a.c:4 1\n<dd/7>g 1\n", false);
}

TEST(a_bad_line_is_skipped_and_named) {
    lc_profile *profile = read_as_format("perf script", lc_text_of("dd 7 1.5: cycles:\n\t1a f (/dd)\nWarning!\n"));
    assert_noted(profile, "Line 3 of this perf script file");
    lc_profile_free(profile);
}

TEST(random_stacks_come_back) {
    for (uint64_t round = 0; round < 200; round++) {
        uint64_t seed = round;
        lc_profile *profile = random_stacks(&seed, true);
        lc_buffer text = {0};
        for (size_t row = 0; row < profile->samples.count; row++) {
            for (uint32_t n = 0; n < profile->samples.counts[row]; n++) {
                lc_buffer_format(&text, "\n%zu.%06u: cycles:\n", row, n);
                for (lc_stack_id id = profile->samples.stacks[row]; id; id = profile->stacks.items[id].parent) {
                    lc_import_place place = place_of(profile, profile->stacks.items[id].frame);
                    lc_buffer_format(&text, "\t%x %s+0x1 (/app)\n  %s:%u\n", id, place.name.text, place.file.text,
                                     place.line);
                }
            }
        }
        assert_reads_back("perf script", &text, profile);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lines_inlining_threads_times_and_events_are_kept),
        cmocka_unit_test(any_usual_choice_of_fields_is_read),
        cmocka_unit_test(without_call_graphs_the_heading_holds_the_frame),
        cmocka_unit_test(a_bad_line_is_skipped_and_named),
        cmocka_unit_test(random_stacks_come_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
