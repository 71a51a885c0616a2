#include "record/build/parallel/findings.h"

#include <stdio.h>

#include "support/simulation.h"

/* Hands the samples over as the recorder does, a piece of time after another, and gives "KIND:LINE " for each finding.
 */
static const char *findings_of(simulation *run, lc_parallel_tally *tally) {
    enum { PIECE = 800000000 };
    lc_profile *profile = run->profile;
    for (int64_t until = PIECE; until < profile->info.duration + PIECE; until += PIECE) {
        lc_samples piece = {0};
        for (size_t row = 0; row < profile->samples.count; row++)
            if (profile->samples.times[row] >= until - PIECE && profile->samples.times[row] < until)
                lc_samples_add(&piece, lc_samples_get(&profile->samples, row), &(lc_weight){0, MILLISECONDS(1)}, 1);
        lc_tally_add(tally, profile, &piece, LC_MIN(until, profile->info.duration));
        lc_samples_free(&piece);
    }
    lc_tally_finish(tally, profile);
    lc_add_parallel_findings(tally, profile);
    const char *text = "";
    for (const lc_finding *each = profile->findings.items; each < profile->findings.items + profile->findings.count;
         each++)
        text = lc_arena_format(&profile->arena, "%s%s:%u ", text, lc_profile_text(profile, each->kind), each->line);
    return text;
}

/* Frees the simulation. `saving` is the first finding's stake in ms, or 0. */
static void assert_findings(simulation *run, const char *expected, double saving) {
    lc_parallel_tally tally = {0};
    assert_string_equal(findings_of(run, &tally), expected);
    if (saving > 0) assert_float_equal(run->profile->findings.items[0].stake / saving, 1, 0.1);
    lc_tally_free(&tally);
    simulation_free(run);
}

/* All work for a time, and then one goes on while the others wait. */
static void run_uneven_round(simulation *run, size_t late, double together, double alone) {
    lc_profile *profile = run->profile;
    lc_stack_id in_main = sketch_stack(profile, 0, REGION ";" BODY), in_worker = worker_stack(profile, REGION, BODY);
    run_phase(run, together, 0, in_main, in_worker);
    run_phase(run, alone, late, late ? in_worker : in_main, 0);
}

TEST(a_serial_line_is_named_with_its_limit_and_a_long_run_keeps_only_its_last_seconds) {
    simulation run = simulate(1, 64);
    run_openmp_rounds(&run, 100, 50, 50);
    lc_parallel_tally tally = {0};
    assert_string_equal(findings_of(&run, &tally), "serial:1 ");
    const char *limit = strstr(lc_profile_text(run.profile, run.profile->findings.items[0].message), "speed-up to ");
    assert_float_equal(strtod(limit + strlen("speed-up to "), NULL), 65, 3);
    assert_float_equal(run.profile->findings.items[0].stake, 5000 * 63.0 / 64, 200);
    assert_float_equal(tally.elapsed, MILLISECONDS(10000), MILLISECONDS(100));
    assert_true(tally.recent.count < run.profile->samples.count * 6 / 10);
    lc_tally_free(&tally);
    simulation_free(&run);
}

/* As when Julia's inference runs for seconds after sampling has stopped. */
TEST(the_duration_may_end_before_what_has_been_counted) {
    simulation run = simulate(1, 2);
    run_openmp_rounds(&run, 10, 50, 50);
    lc_parallel_tally tally = {0};
    lc_tally_add(&tally, run.profile, &run.profile->samples, (int64_t)MILLISECONDS(9000));
    lc_tally_finish(&tally, run.profile);
    assert_float_equal(tally.elapsed, MILLISECONDS(1000), MILLISECONDS(50));
    lc_tally_free(&tally);
    simulation_free(&run);
}

TEST(short_rounds_have_a_serial_line_and_no_imbalance) {
    for (uint32_t threads = 2; threads <= 32; threads *= 4) {
        simulation run = simulate(1, threads);
        run_openmp_rounds(&run, 20000, 0.05, 0.05);
        assert_findings(&run, "serial:1 ", 1000 - 1000.0 / threads);
    }
}

TEST(serial_work_on_many_lines_goes_to_their_call) {
    simulation run = simulate(1, 4);
    for (int line = 10; line < 30; line++) {
        char stack[64];
        (void)snprintf(stack, sizeof stack, MAIN_AT(7) ";set_up@/home/me/a.c:%d", line);
        run_phase(&run, 20, 0, sketch_stack(run.profile, 0, stack), 0);
    }
    run_openmp_rounds(&run, 1, 0, 600);
    assert_findings(&run, "serial:7 ", 300);
}

TEST(a_program_that_scales_well_or_is_hardly_parallel_gets_nothing) {
    simulation good = simulate(1, 16), serial = simulate(1, 2);
    run_openmp_rounds(&good, 50, 1, 30);
    assert_findings(&good, "", 0);
    run_openmp_rounds(&serial, 1, 2000, 25);
    assert_findings(&serial, "", 0);
}

TEST(a_long_set_up_before_one_parallel_phase_is_serial) {
    simulation run = simulate(1, 2);
    run_openmp_rounds(&run, 1, 2000, 120);
    assert_findings(&run, "serial:1 ", 1000);
}

static simulation simulate_long_region(void) {
    static const char source[] = "int main(void) {\n"
                                 "#pragma omp parallel\n"
                                 "{\n"
                                 "#pragma omp for\n"
                                 "for (int i = 0; i < n; i++) even(i);\n"
                                 "#pragma omp for\n"
                                 "for (int i = 0; i < n; i++) uneven(i);\n"
                                 "#pragma omp single\n"
                                 "alone();\n"
                                 "#pragma omp master\n"
                                 "{ alone();\n"
                                 "#pragma omp task\n"
                                 "task(); }\n"
                                 "#pragma omp sections\n"
                                 "{ section(); }\n"
                                 "#pragma omp for nowait\n"
                                 "for (int i = 0; i < n; i++) rising(i);\n"
                                 "#pragma omp for schedule(dynamic, 999) nowait\n"
                                 "for (int i = 0; i < n; i++) falling(i);\n"
                                 "}}\n";
    simulation run = simulate(1, 2);
    lc_profile_add_source(run.profile,
                          (lc_source){lc_profile_intern(run.profile, "/home/me/a.c"), 0, source, sizeof source - 1});
    return run;
}

/* The main thread and the worker are each on a line of the region's body, or asleep if that is 0. */
static void run_lines(simulation *run, double milliseconds, int of_main, int of_worker) {
    lc_profile *profile = run->profile;
    const char *in_main = lc_arena_format(&profile->arena, REGION ";body@/home/me/a.c:%d", of_main),
               *in_worker = lc_arena_format(&profile->arena, "body@/home/me/a.c:%d", of_worker);
    run_phase(run, milliseconds, 0, of_main ? sketch_stack(profile, 0, in_main) : 0,
              of_worker ? worker_stack(profile, REGION, in_worker) : 0);
}

TEST(each_construct_of_a_long_region_is_judged_by_itself) {
    static const struct {
        int of_main, of_worker;
        const char *findings, *words;
    } cases[] = {
        {7, 0, "imbalance:6 ", "schedule(dynamic"},
        {0, 9, "serial:9 ", "alone"},
        {11, 0, "serial:11 ", "alone"},
        {0, 13, "imbalance:2 ", "tasks"},
        {15, 0, "imbalance:14 ", "section"},
        {19, 0, "imbalance:18 ", "chunks"},
        {17, 19, "", NULL},
    };
    for (size_t i = 0; i < LC_COUNT_OF(cases); i++) {
        simulation run = simulate_long_region();
        for (int round = 0; round < 10; round++) {
            run_lines(&run, 40, 5, 5);
            run_lines(&run, 60, cases[i].of_main, cases[i].of_worker);
        }
        lc_parallel_tally tally = {0};
        assert_string_equal(findings_of(&run, &tally), cases[i].findings);
        if (cases[i].words) {
            assert_non_null(
                strstr(lc_profile_text(run.profile, run.profile->findings.items[0].message), cases[i].words));
            assert_float_equal(run.profile->findings.items[0].stake, 300, 30);
        }
        lc_tally_free(&tally);
        simulation_free(&run);
    }
}

TEST(a_worker_whose_starter_was_not_seen_is_one_of_the_team) {
    simulation run = simulate_long_region();
    lc_stack_id even = sketch_stack(run.profile, 0, "clone3;start_thread;body@/home/me/a.c:5"),
                uneven = sketch_stack(run.profile, 0, "clone3;start_thread;body@/home/me/a.c:7");
    for (int round = 0; round < 10; round++) {
        run_phase(&run, 40, 0, sketch_stack(run.profile, 0, REGION ";body@/home/me/a.c:5"), even);
        run_phase(&run, 60, 0, 0, uneven);
    }
    assert_findings(&run, "imbalance:6 ", 300);
}

TEST(threads_that_two_lines_start_are_a_team_unless_one_mostly_sleeps) {
    for (int sleeps = 0; sleeps < 2; sleeps++) {
        simulation run = simulate(1, 2);
        lc_stack_id quick = worker_stack(run.profile, MAIN_AT(4), BODY),
                    slow = worker_stack(run.profile, MAIN_AT(5), BODY);
        for (int round = 0; round < 20; round++) {
            run_phase(&run, 2, 0, quick, slow);
            run_phase(&run, sleeps ? 48 : 0, 0, 0, slow);
        }
        run_phase(&run, 960, 0, 0, slow);
        assert_findings(&run, sleeps ? "" : "imbalance:5 ", sleeps ? 0 : 480);
    }
}

TEST(a_program_that_ended_before_its_cores_were_read_has_the_recorder_s) {
    simulation run = simulate(1, 2);
    run.profile->info.cores = 0;
    for (size_t round = 0; round < 32; round++) run_uneven_round(&run, round % 2, 10, 40);
    lc_parallel_tally tally = {0};
    /* Its queueing is unknown too, so the clock alone proves nothing. */
    assert_null(strstr(findings_of(&run, &tally), "imbalance"));
    assert_true(run.profile->info.cores > 0);
    lc_tally_free(&tally);
    simulation_free(&run);
}

TEST(an_uneven_loop_is_named_whether_or_not_the_same_thread_is_late) {
    for (uint32_t threads = 2; threads <= 32; threads *= 4)
        for (size_t takes_turns = 0; takes_turns < 2; takes_turns++) {
            simulation run = simulate(1, threads);
            for (size_t round = 0; round < 32; round++)
                run_uneven_round(&run, (1 + takes_turns * round) % threads, 10, 40);
            assert_findings(&run, "imbalance:2 ", 32 * (40 - 40.0 / threads));
        }
}

TEST(threads_that_a_busy_machine_holds_up_in_turn_are_not_uneven) {
    simulation run = simulate(1, 2);
    for (size_t round = 0; round < 32; round++) run_uneven_round(&run, round % 2, 10, 40);
    run.profile->info.queued = (int64_t)MILLISECONDS(32 * 40);
    assert_findings(&run, "", 0);
}

static void run_mostly_waiting(simulation *run) {
    lc_stack_id barrier = sketch_stack(run->profile, 0, REGION ";do_spin"),
                idle = worker_stack(run->profile, REGION, "do_spin");
    for (int round = 0; round < 10000; round++) {
        run_uneven_round(run, 0, 0.01, 0);
        run_phase(run, 0.09, 0, barrier, idle);
    }
}

TEST(a_region_that_mostly_starts_and_ends_is_too_small) {
    simulation run = simulate(1, 2);
    run_mostly_waiting(&run);
    assert_findings(&run, "small-region:2 ", 0);
}

TEST(more_threads_than_cores_are_named_only_where_they_waste_time) {
    simulation harmed = simulate(1, 8), harmless = simulate(1, 8);
    harmed.profile->info.cores = harmless.profile->info.cores = 2;
    run_mostly_waiting(&harmed);
    assert_findings(&harmed, "oversubscribed:2 ", 0);
    run_openmp_rounds(&harmless, 10, 0, 100);
    assert_findings(&harmless, "", 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_serial_line_is_named_with_its_limit_and_a_long_run_keeps_only_its_last_seconds),
        cmocka_unit_test(the_duration_may_end_before_what_has_been_counted),
        cmocka_unit_test(short_rounds_have_a_serial_line_and_no_imbalance),
        cmocka_unit_test(serial_work_on_many_lines_goes_to_their_call),
        cmocka_unit_test(a_program_that_scales_well_or_is_hardly_parallel_gets_nothing),
        cmocka_unit_test(a_long_set_up_before_one_parallel_phase_is_serial),
        cmocka_unit_test(each_construct_of_a_long_region_is_judged_by_itself),
        cmocka_unit_test(a_worker_whose_starter_was_not_seen_is_one_of_the_team),
        cmocka_unit_test(threads_that_two_lines_start_are_a_team_unless_one_mostly_sleeps),
        cmocka_unit_test(a_program_that_ended_before_its_cores_were_read_has_the_recorder_s),
        cmocka_unit_test(an_uneven_loop_is_named_whether_or_not_the_same_thread_is_late),
        cmocka_unit_test(threads_that_a_busy_machine_holds_up_in_turn_are_not_uneven),
        cmocka_unit_test(a_region_that_mostly_starts_and_ends_is_too_small),
        cmocka_unit_test(more_threads_than_cores_are_named_only_where_they_waste_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
