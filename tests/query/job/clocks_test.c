#include <math.h>
#include <stdio.h>

#include "query/merge.h"
#include "support/rank_sketch.h"

enum { MOST_INPUTS = 4, HOUR = 3600000 };

/* Times are in ms. */
typedef struct {
    double first_samples[MOST_INPUTS], last_samples[MOST_INPUTS], duration;
    char notes[512];
} outcome;

static outcome merge_all(const rank_sketch *inputs, size_t count) {
    lc_clocks clocks = {0};
    lc_merger merger = lc_merger_new();
    const lc_profile *whole = merger.profile;
    outcome got = {0};
    for (size_t i = 0; i < count; i++) lc_clocks_survey(&clocks, inputs[i].profile);
    for (size_t i = 0; i < count; i++) {
        size_t first = whole->samples.count;
        lc_error error;
        assert_true(lc_merge(&merger, inputs[i].profile, lc_clocks_place(&clocks, inputs[i].profile), "", &error));
        got.first_samples[i] = round((double)whole->samples.times[first] / 1e6);
        got.last_samples[i] = round((double)whole->samples.times[whole->samples.count - 1] / 1e6);
        lc_profile_free(inputs[i].profile);
    }
    lc_clocks_add_notes(&clocks, merger.profile);
    got.duration = round((double)whole->info.duration / 1e6);
    if (whole->notes.count)
        (void)snprintf(got.notes, sizeof got.notes, "%s", lc_profile_text(whole, LC_LAST(whole->notes)));
    lc_merger_free(&merger);
    lc_clocks_free(&clocks);
    return got;
}

static rank_sketch worker(int32_t rank, const char *host, int64_t start, int milliseconds) {
    rank_sketch made = sketch_rank(rank, host, start);
    rank_runs(made, "main@/a.c:1", milliseconds);
    return made;
}

static rank_sketch meets(rank_sketch rank, int milliseconds, uint32_t meeting) {
    rank_calls(rank, "main@/a.c:2;MPI_Barrier", milliseconds, "0-1", meeting);
    return rank;
}

TEST(ranks_lie_as_they_ran_whichever_comes_first) {
    outcome got = merge_all((rank_sketch[]){worker(0, "a", 30, 100), worker(1, "a", 0, 50)}, 2);
    assert_true(got.first_samples[0] == 31 && got.first_samples[1] == 1 && got.duration == 130);
    assert_string_equal(got.notes, "");
}

TEST(runs_that_are_no_ranks_lie_one_after_another) {
    outcome got = merge_all((rank_sketch[]){worker(-1, "a", HOUR, 100), worker(-1, "a", 0, 50)}, 2);
    assert_true(got.first_samples[0] == 1 && got.first_samples[1] == 101 && got.duration == 150);
}

TEST(a_file_with_no_times_gains_none) {
    rank_sketch timeless = worker(-1, "a", 0, 1);
    timeless.profile->samples.times[0] = 0;
    assert_true(merge_all((rank_sketch[]){worker(-1, "a", 0, 100), timeless}, 2).first_samples[1] == 0);
}

TEST(jobs_lie_one_after_another_though_their_files_are_mixed) {
    rank_sketch inputs[] = {meets(worker(0, "a", 0, 90), 10, 2), meets(worker(0, "a", 500, 90), 10, 2),
                            meets(worker(1, "a", 0, 99), 1, 2), meets(worker(1, "a", 510, 89), 1, 2)};
    outcome got = merge_all(inputs, 4);
    assert_true(got.first_samples[1] == 101 && got.first_samples[2] == 1 && got.first_samples[3] == 111);
    assert_non_null(strstr(got.notes, "2 different jobs"));
}

TEST(a_rank_that_an_earlier_job_left_is_set_apart) {
    outcome got = merge_all((rank_sketch[]){worker(0, "a", HOUR, 100), worker(2, "a", 0, 50)}, 2);
    assert_true(got.first_samples[1] == 101 && got.duration == 150);
    assert_non_null(strstr(got.notes, "2 different jobs"));

    rank_sketch larger = worker(2, "a", 0, 90);
    rank_calls(larger, "main@/a.c:2;MPI_Barrier", 10, "0-2", 2);
    assert_true(merge_all((rank_sketch[]){meets(worker(0, "a", 0, 90), 10, 2), larger}, 2).duration == 200);
}

TEST(a_clock_that_is_off_is_set_by_a_meeting) {
    const uint32_t meetings[] = {2, LC_FIRST_MEETING};
    for (size_t i = 0; i < LC_COUNT_OF(meetings); i++) {
        rank_sketch inputs[] = {meets(worker(0, "a", 0, 20), 80, meetings[i]),
                                meets(worker(1, "b", 30 - HOUR, 69), 1, meetings[i])};
        outcome got = merge_all(inputs, 2);
        assert_true(got.first_samples[1] == 31 && got.duration == 100);
        assert_non_null(strstr(got.notes, "up to 3600.000 s"));
    }
}

TEST(ranks_of_one_host_keep_its_clock_though_one_is_slow_to_leave_a_meeting) {
    rank_sketch inputs[] = {meets(worker(0, "a", 0, 20), 120, 2), meets(worker(1, "a", 0, 99), 1, 2)};
    outcome got = merge_all(inputs, 2);
    assert_true(got.last_samples[0] == 140 && got.last_samples[1] == 100);
}

TEST(a_clock_that_runs_slow_is_stretched) {
    rank_sketch inputs[] = {meets(worker(0, "a", 0, 1), 1, 2), meets(worker(1, "b", 0, 1), 1, 2)};
    for (int i = 0; i < 2; i++) {
        rank_sleeps(inputs[i], HOUR - 200 * i);
        meets(inputs[i], 1, 4);
    }
    outcome got = merge_all(inputs, 2);
    assert_true(got.first_samples[1] == 1 && got.last_samples[1] == HOUR + 3);
}

TEST(hosts_that_never_met_get_a_note) {
    assert_non_null(strstr(merge_all((rank_sketch[]){worker(0, "a", 0, 9), worker(1, "b", 0, 9)}, 2).notes, "hosts"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranks_lie_as_they_ran_whichever_comes_first),
        cmocka_unit_test(runs_that_are_no_ranks_lie_one_after_another),
        cmocka_unit_test(a_file_with_no_times_gains_none),
        cmocka_unit_test(jobs_lie_one_after_another_though_their_files_are_mixed),
        cmocka_unit_test(a_rank_that_an_earlier_job_left_is_set_apart),
        cmocka_unit_test(a_clock_that_is_off_is_set_by_a_meeting),
        cmocka_unit_test(ranks_of_one_host_keep_its_clock_though_one_is_slow_to_leave_a_meeting),
        cmocka_unit_test(a_clock_that_runs_slow_is_stretched),
        cmocka_unit_test(hosts_that_never_met_get_a_note),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
