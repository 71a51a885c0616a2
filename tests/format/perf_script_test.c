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
    check_text_format(
        "perf script", recording,
        "<Web 2 Content/71>[unknown];ns::work(int (*)(), int)@/src/a.c:9;inner@/src/a.c:4[inlined] 2000000\n"
        "<app/70>main 1000000\n",
        false);
    lc_profile *profile = read_as_format("perf script", lc_text_of(recording));
    assert_string_equal(lc_profile_text(profile, profile->metrics.items[0].name), "cpu-clock:u-period");
    assert_string_equal(lc_profile_text(profile, profile->metrics.items[0].unit), "ns");
    assert_string_equal(lc_profile_text(profile, profile->metrics.items[1].name), "cpu-clock:u");
    assert_true(profile->samples.weights[1][0] == 1);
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
        "dd 7 1.5: cycles:", "dd 7 cycles:", "dd 7 [000] 1 cycles:", "dd 6/7 1 cycles:", "dd 7", "dd 7 1.5:",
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
                      "<dd/7>f@/a.c:4 20\n<dd/7>g 20\n", false);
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

static void assert_metric(const char *text, const char *name, const char *expected) {
    lc_profile *profile = read_as_format("perf script", lc_text_of(text));
    lc_metric_id metric;
    assert_true(lc_profile_find_metric(profile, name, &metric));
    assert_outline(profile, metric, expected);
    lc_profile_free(profile);
}

TEST(samples_weigh_their_periods_and_keep_their_count) {
    static const char text[] = "a 7 1.1: 1 cycles: 1a wake (/a)\na 7 1.2: 1 cycles: 1a wake (/a)\n"
                               "a 7 1.3: 5000 cycles: 2b solve (/a)\n";
    assert_reads_as("perf script", lc_text_of(text), "<a/7>solve 5000\n<a/7>wake 2\n");
    assert_metric(text, "cycles", "<a/7>solve 1\n<a/7>wake 2\n");
}

TEST(one_event_on_two_kinds_of_core_is_one_metric) {
    static const char *const spellings[][2] = {{"cpu_atom/cycles/Pu", "cpu_core/cycles/Pu"},
                                               {"cpu_atom/cycles:Pu/", "cpu_core/cycles:Pu/"},
                                               {"armv8_cortex_a53/cycles/Pu", "armv8_cortex_a72/cycles/Pu"}};
    for (size_t i = 0; i < LC_COUNT_OF(spellings); i++) {
        char *text = lc_format("a 7 1.1: 9 %s: 1a load (/a)\na 7 1.2: 4 cpu_core/branches/Pu: 1a load (/a)\n"
                               "a 7 1.3: 90 %s: 2b solve (/a)\n",
                               spellings[i][0], spellings[i][1]);
        assert_reads_as("perf script", lc_text_of(text), "<a/7>load 9\n<a/7>solve 90\n");
        assert_metric(text, "cycles:Pu", "<a/7>load 1\n<a/7>solve 1\n");
        assert_metric(text, spellings[i][1], "<a/7>solve 1\n");
        free(text);
    }
}

#define FAULT_THEN_CLOCK "a 7 1.1: 3 page-faults: 1a touch (/a)\na 7 1.2: 250 task-clock: 2b solve (/a)\n"

TEST(the_default_event_is_the_first_of_the_header_or_else_a_clock) {
    assert_reads_as("perf script", lc_text_of(FAULT_THEN_CLOCK), "<a/7>solve 250\n");
    assert_reads_as("perf script",
                    lc_text_of("# event : name = dummy:u, , id = { 1 }\n# event : name = page-faults, , id = { 2 }\n"
                               "# event : name = task-clock, , id = { 3 }\n" FAULT_THEN_CLOCK),
                    "<a/7>touch 3\n");
}

TEST(events_beyond_the_limit_of_metrics_are_counted_together) {
    lc_buffer text = {0};
    for (int i = 0; i < 300; i++) lc_buffer_format(&text, "a 7 1.1: 1 syscalls:sys_enter_%d: 1a f (/a)\n", i);
    assert_metric(lc_buffer_text(&text), "other-events", "<a/7>f 237\n");
    LC_ARRAY_FREE(text);
}

/* As perf 6.1 pads them. Each is one sample. */
TEST(fields_are_told_apart_by_their_widths) {
#define GRAPH "\n\t            11c2 add\n\t           891f5 main\n"
#define LEAF "     55fce2cae1c2 add+0x19 (/app)"
    static const char *const cases[][2] = {
        {"my pool 2 30825 U      1400.304867:        200 cpu-clock: " GRAPH, "<my pool 2/30825>main;add 400\n"},
        {"app 31454 2026-12-31 20:31:42.168666  1410.094237: cpu-clock: " GRAPH, "<app/31454>main;add 2\n"},
        {"my pool 2 30825 cpu-clock: " GRAPH, "<my pool 2/30825>main;add 2\n"},
        {"my pool 2 30825        200 " GRAPH, "<my pool 2/30825>main;add 400\n"},
        {"app        200 cpu-clock: " GRAPH, "<app/0>main;add 400\n"},
        {"app " GRAPH, "<app/0>main;add 2\n"},
        {"       200 " GRAPH, "main;add 400\n"},
        {"cpu-clock: " GRAPH, "main;add 2\n"},
        {"[001]  task-clock: " GRAPH " ilen: 4 insn: 66 0f ef c0\n|5        x++;\n", "main;add 2\n"},
        {GRAPH, "main;add 2\n"},
        {"     55fce2cae1c2 add\n", "add 2\n"},
        {"              dd " LEAF "\n", "<dd/0>add 2\n"},
        {"       200 " LEAF "\n", "add 400\n"},
        {"             app 30835  1402.588958:        200 " LEAF "\n", "<app/30835>add 400\n"},
        {"app 7 1.5: page-faults:     7f7200edd110 table+0x8 (/app)" LEAF " ABI:2    AX:0x0\n", "<app/7>add 2\n"},
        {"app 7 1.5: page-faults: " LEAF "         1a2b3c000 4K\n", "<app/7>add 2\n"},
        {"app 7 1.5: sched:sched_switch: prev_pid=7 ==> next_pid=0 " LEAF "\n", "<app/7>add 2\n"},
    };
    for (size_t i = 0; i < LC_COUNT_OF(cases); i++) {
        char *text = lc_format("%s%s", cases[i][0], cases[i][0]);
        assert_reads_as("perf script", lc_text_of(text), cases[i][1]);
        free(text);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lines_inlining_threads_times_and_events_are_kept),
        cmocka_unit_test(any_usual_choice_of_fields_is_read),
        cmocka_unit_test(without_call_graphs_the_heading_holds_the_frame),
        cmocka_unit_test(a_bad_line_is_skipped_and_named),
        cmocka_unit_test(random_stacks_come_back),
        cmocka_unit_test(samples_weigh_their_periods_and_keep_their_count),
        cmocka_unit_test(one_event_on_two_kinds_of_core_is_one_metric),
        cmocka_unit_test(the_default_event_is_the_first_of_the_header_or_else_a_clock),
        cmocka_unit_test(events_beyond_the_limit_of_metrics_are_counted_together),
        cmocka_unit_test(fields_are_told_apart_by_their_widths),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
