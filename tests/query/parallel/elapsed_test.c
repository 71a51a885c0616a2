#include "query/parallel/elapsed.h"

#include "support/simulation.h"

/* The percentage of the run that goes to a line, or with line 0, to the stand-in of that name. */
static double percent_of(lc_profile *profile, uint32_t line, const char *stand_in) {
    lc_derive_elapsed(profile);
    lc_selection selection = select_by(profile, (lc_query){.metric = "elapsed"});
    assert_float_equal(selection.cost.value / (double)profile->info.duration, 1, 0.001);
    double sum = 0;
    for (uint32_t id = 1; id < selection.node_count; id++) {
        uint32_t shown = id;
        while (shown && selection.marks[selection.nodes[shown].frame].role != LC_ROLE_SHOWN)
            shown = selection.nodes[shown].parent;
        lc_frame_id frame = selection.nodes[shown].frame;
        const char *name = lc_profile_text(profile, lc_frame_function(profile, frame)->name);
        if (line ? profile->frames.items[frame].line == line : strcmp(name, stand_in) == 0)
            sum += selection.nodes[id].self.value;
    }
    lc_selection_free(&selection);
    return 100 * sum / (double)profile->info.duration;
}

TEST(a_serial_line_has_its_half_however_many_the_threads_and_short_the_rounds) {
    static const uint32_t threads[] = {2, 8, 64};
    static const double milliseconds[] = {0.02, 0.7, 5, 100};
    for (size_t i = 0; i < LC_COUNT_OF(threads) * LC_COUNT_OF(milliseconds); i++) {
        simulation run = simulate(1, threads[i % LC_COUNT_OF(threads)]);
        double phase = milliseconds[i / LC_COUNT_OF(threads)];
        run_openmp_rounds(&run, (int)(1000 / phase), phase, phase);
        assert_float_equal(percent_of(run.profile, 1, NULL), 50, 4);
        assert_float_equal(percent_of(run.profile, 3, NULL), 50, 5);
        simulation_free(&run);
    }
}

TEST(the_late_one_of_a_thousand_ranks_holds_up_the_clock) {
    simulation run = simulate(1000, 1);
    run_mpi_rounds(&run, 3, 100, 100);
    assert_float_equal(percent_of(run.profile, 1, NULL), 50, 3);
    assert_float_equal(percent_of(run.profile, 2, NULL), 0, 1);
    simulation_free(&run);
}

TEST(plain_threads_share_each_moment_equally) {
    simulation run = simulate(1, 4);
    lc_stack_id first = sketch_stack(run.profile, 0, MAIN_AT(1)), others = worker_stack(run.profile, MAIN_AT(2), BODY);
    run_phase(&run, 400, 0, first, others);
    run_phase(&run, 300, 0, first, 0);
    run_phase(&run, 300, 0, 0, 0);
    assert_float_equal(percent_of(run.profile, 1, NULL), 10 + 30, 1);
    assert_float_equal(percent_of(run.profile, 3, NULL), 30, 1);
    assert_float_equal(percent_of(run.profile, 0, "(nothing ran)"), 30, 1);
    simulation_free(&run);
}

TEST(threads_that_take_short_turns_leave_no_gaps) {
    for (uint32_t threads = 2; threads <= 8; threads *= 2) {
        simulation run = simulate(1, threads);
        lc_stack_id work = worker_stack(run.profile, MAIN_AT(2), BODY);
        for (size_t turn = 0; turn < 20000; turn++) run_phase(&run, 0.1, turn % threads, work, 0);
        assert_float_equal(percent_of(run.profile, 3, NULL), 100, 5);
        simulation_free(&run);
    }
}

TEST(workers_that_spin_for_work_are_not_what_the_program_waits_for) {
    simulation run = simulate(1, 4);
    run_openmp_rounds(&run, 1, 100, 100);
    run_phase(&run, 200, 0, 0, worker_stack(run.profile, REGION, "do_spin"));
    assert_float_equal(percent_of(run.profile, 0, "(nothing ran)"), 50, 1);
    simulation_free(&run);
}

static void add_wait(simulation *run, size_t thread, const char *stack, double milliseconds) {
    lc_weight wait = {.value = MILLISECONDS(milliseconds)};
    assert_true(lc_profile_add_metric(run->profile, "wall", "ns", &wait.metric));
    lc_sample sample = {(int64_t)run->time, sketch_stack(run->profile, 0, stack), run->threads.items[thread].context, 1,
                        0};
    lc_samples_add(&run->profile->samples, sample, &wait, 1);
}

TEST(a_moment_in_which_nothing_ran_goes_to_the_sleep_and_not_to_the_join) {
    simulation run = simulate(1, 2);
    run_phase(&run, 250, 1, sketch_stack(run.profile, 0, MAIN_AT(1)), 0);
    run_phase(&run, 750, 0, 0, 0);
    add_wait(&run, 1, MAIN_AT(2) ";nanosleep", 750);
    add_wait(&run, 0, MAIN_AT(3) ";pthread_join", 1000);
    assert_float_equal(percent_of(run.profile, 1, NULL), 25, 1);
    assert_float_equal(percent_of(run.profile, 2, NULL), 75, 1);
    lc_selection selection = select_by(run.profile, (lc_query){.metric = "elapsed"});
    assert_true(selection.counts_waits); /* so that the sleep is not called work in the kernel */
    lc_selection_free(&selection);
    simulation_free(&run);
}

TEST(queueing_for_a_processor_is_no_line_s) {
    simulation run = simulate(1, 2);
    run_openmp_rounds(&run, 1, 200, 200);
    /* The worker has lost its processor, and the main thread waits for it. */
    run_phase(&run, 400, 0, sketch_stack(run.profile, 0, REGION ";do_spin"), 0);
    run_phase(&run, 200, 0, 0, 0);
    run.profile->info.queued = (int64_t)MILLISECONDS(2000);
    assert_float_equal(percent_of(run.profile, 0, "(queued for a processor)"), 60, 1);
    simulation_free(&run);
}

TEST(a_region_whose_threads_had_to_take_turns_on_one_core_keeps_its_own_time) {
    simulation run = simulate(1, 2);
    run_phase(&run, 400, 0, sketch_stack(run.profile, 0, MAIN_AT(1)), 0);
    lc_stack_id bodies[] = {sketch_stack(run.profile, 0, REGION ";" BODY), worker_stack(run.profile, REGION, BODY)};
    for (size_t turn = 0; turn < 200; turn++) run_phase(&run, 4, turn % 2, bodies[turn % 2], 0);
    run.profile->info.queued = (int64_t)MILLISECONDS(800);
    assert_float_equal(percent_of(run.profile, 1, NULL), 33.3, 2);
    assert_float_equal(percent_of(run.profile, 3, NULL), 33.3, 2);
    simulation_free(&run);
}

TEST(the_rows_of_any_samples_add_up_to_the_run) {
    for (uint64_t seed = 1, round = 0; round < 40; round++) {
        simulation run = simulate(1 + random_below(&seed, 3), 1 + random_below(&seed, 4));
        lc_profile *profile = run.profile;
        lc_stack_id stacks[] = {0,
                                sketch_stack(profile, 0, MAIN_AT(1)),
                                sketch_stack(profile, 0, REGION ";" BODY),
                                sketch_stack(profile, 0, REGION ";do_spin"),
                                worker_stack(profile, REGION, BODY),
                                worker_stack(profile, REGION, "do_spin"),
                                worker_stack(profile, MAIN_AT(4), BODY)};
        for (int phase = 0; phase < 100; phase++) {
            run_phase(&run, 0.1 * (1 + random_below(&seed, 100)), random_below(&seed, run.threads.count),
                      stacks[random_below(&seed, LC_COUNT_OF(stacks))],
                      stacks[random_below(&seed, LC_COUNT_OF(stacks))]);
            if (round % 2) add_wait(&run, 0, MAIN_AT(5) ";read", random_below(&seed, 9) + 1);
        }
        assert_in_range(percent_of(profile, 1, NULL), 0, 100);
        simulation_free(&run);
    }
}

TEST(the_clock_of_perf_is_cpu_time) {
    simulation run = simulate(1, 4);
    run_openmp_rounds(&run, 1, 200, 200);
    run.profile->info.origin = lc_profile_intern(run.profile, "perf.data");
    run.profile->metrics.items[0].name = lc_profile_intern(run.profile, "cpu-clock-period");
    assert_float_equal(percent_of(run.profile, 1, NULL), 50, 2);
    simulation_free(&run);
}

TEST(a_file_without_times_is_refused) {
    lc_profile *profile = sketch_solver();
    profile->info.origin = lc_profile_intern(profile, "pprof");
    lc_derive_elapsed(profile);
    lc_selection selection;
    lc_error error;
    assert_false(lc_select(profile, &(lc_query){.metric = "elapsed"}, &selection, &error));
    assert_non_null(strstr(error.message, "needs the moment of each sample"));
    lc_profile_free(profile);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_serial_line_has_its_half_however_many_the_threads_and_short_the_rounds),
        cmocka_unit_test(the_late_one_of_a_thousand_ranks_holds_up_the_clock),
        cmocka_unit_test(plain_threads_share_each_moment_equally),
        cmocka_unit_test(threads_that_take_short_turns_leave_no_gaps),
        cmocka_unit_test(workers_that_spin_for_work_are_not_what_the_program_waits_for),
        cmocka_unit_test(a_moment_in_which_nothing_ran_goes_to_the_sleep_and_not_to_the_join),
        cmocka_unit_test(queueing_for_a_processor_is_no_line_s),
        cmocka_unit_test(a_region_whose_threads_had_to_take_turns_on_one_core_keeps_its_own_time),
        cmocka_unit_test(the_rows_of_any_samples_add_up_to_the_run),
        cmocka_unit_test(the_clock_of_perf_is_cpu_time),
        cmocka_unit_test(a_file_without_times_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
