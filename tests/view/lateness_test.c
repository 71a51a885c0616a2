#include "base/buffer.h"
#include "query/job/lateness.h"
#include "support/rank_sketch.h"
#include "view/wording/lateness.h"

#define WORK "main@/a.c:1"
#define EXTRA "main@/a.c:2"
#define SUM "main@/a.c:3;MPI_Allreduce"
#define RECEIVE "main@/a.c:4;MPI_Recv"

static bool append(void *owner, const void *bytes, size_t length) {
    lc_buffer_add(owner, bytes, length);
    return true;
}

static bool read_back(void *owner, uint64_t offset, void *bytes, size_t length) {
    const lc_buffer *spool = owner;
    assert_true(offset + length <= spool->count);
    memcpy(bytes, spool->items + offset, length);
    return true;
}

/* By line. */
typedef struct {
    lc_site_costs lines[5];
    char *messages[5];
} verdict;

static verdict last;

static void forget(void) {
    for (size_t i = 0; i < LC_COUNT_OF(last.messages); i++) free(last.messages[i]);
    last = (verdict){0};
}

static const lc_site_costs *judge(const rank_sketch *ranks, size_t count) {
    forget();
    lc_buffer spool = {0};
    lc_traces traces = {.merged = lc_profile_new(), .spool = {append, read_back, &spool}};
    for (size_t i = 0; i < count; i++) {
        lc_traces_add(&traces, ranks[i].profile, (lc_placement){.job = 1});
        lc_profile_free(ranks[i].profile);
    }
    lc_site_costs *costs = lc_find_lateness(&traces);
    for (size_t id = 1; id < traces.sites.count; id++) last.lines[traces.sites.items[id].line] = costs[id];
    lc_add_lateness_findings(&traces);
    for (size_t i = 0; i < traces.merged->findings.count; i++) {
        lc_finding finding = traces.merged->findings.items[i];
        last.messages[finding.line] = lc_format("%s", lc_profile_text(traces.merged, finding.message));
    }
    free(costs);
    lc_profile_free(traces.merged);
    lc_traces_free(&traces);
    LC_ARRAY_FREE(spool);
    return last.lines;
}

#define assert_about(time, milliseconds, slack) assert_float_equal((float)((time) / 1e6), milliseconds, slack)

static void start(rank_sketch *ranks, int count) {
    for (int i = 0; i < count; i++) {
        ranks[i] = sketch_rank(i, "host", 0);
        rank_runs(ranks[i], WORK, 10);
    }
}

TEST(a_collective_waits_for_the_last_rank_and_then_transfers) {
    rank_sketch ranks[3];
    start(ranks, 3);
    const int extra[] = {0, 100, 40};
    for (int i = 0; i < 3; i++) {
        rank_runs(ranks[i], i == 1 ? EXTRA : WORK, extra[i]);
        rank_calls(ranks[i], SUM, 120 - extra[i], "0-2", 0);
        rank_runs(ranks[i], WORK, 10);
    }
    const lc_site_costs *lines = judge(ranks, 3);
    assert_about(lines[3].late, 160, 2);
    assert_about(lines[3].transfer, 60, 2);
    assert_about(lines[1].late, 0, 0);
    assert_string_equal(
        last.messages[3],
        "MPI_Allreduce of 8 B, over all ranks: 160 ms waiting for a late rank, 60.0 ms in transfer. The "
        "late one was rank 1, at a.c:2. Even out the ranks' work, since a faster network would not help.");
    assert_string_equal(last.messages[2],
                        "Other ranks waited 160 ms in all while this line ran on rank 1, in "
                        "MPI_Allreduce at a.c:3. Give that rank less of this work, or share it among all.");
}

TEST(ranks_that_take_turns_to_be_late_do_not_cancel_out) {
    rank_sketch ranks[2];
    start(ranks, 2);
    for (int round = 0; round < 20; round++) {
        rank_runs(ranks[round % 2], EXTRA, 10);
        rank_calls(ranks[!(round % 2)], SUM, 10, "0-1", 0);
    }
    for (int i = 0; i < 2; i++) rank_calls(ranks[i], RECEIVE, 1, "", 0);
    assert_about(judge(ranks, 2)[3].late, 200, 0);
}

TEST(a_transfer_is_not_blamed_on_a_rank_that_takes_no_part) {
    rank_sketch ranks[3];
    start(ranks, 3);
    rank_calls(ranks[0], RECEIVE, 100, "2", 0);
    rank_calls(ranks[2], RECEIVE, 100, "0-2/2", 0);
    rank_runs(ranks[1], EXTRA, 200);
    rank_calls(ranks[1], SUM, 1, "1", 0);
    assert_about(judge(ranks, 3)[4].transfer, 200, 0);
    assert_null(last.messages[2]);
}

TEST(a_rank_that_waits_itself_passes_the_blame_on) {
    rank_sketch ranks[3];
    start(ranks, 3);
    rank_calls(ranks[0], RECEIVE, 101, "1", 0);
    rank_calls(ranks[1], RECEIVE, 101, "2", 0);
    rank_runs(ranks[2], EXTRA, 100);
    rank_calls(ranks[2], SUM, 1, "1", 0);
    const lc_site_costs *lines = judge(ranks, 3);
    assert_about(lines[2].late, 200, 2);
    assert_int_equal(lines[4].rank.id, 2);
}

TEST(no_line_is_blamed_for_a_rank_that_does_not_run) {
    rank_sketch ranks[2];
    start(ranks, 2);
    rank_calls(ranks[0], SUM, 201, "0-1", 0);
    rank_sleeps(ranks[1], 100);
    for (int slice = 0; slice < 5; slice++) {
        rank_sleeps(ranks[1], 10);
        rank_runs(ranks[1], EXTRA, 10);
    }
    rank_calls(ranks[1], SUM, 1, "0-1", 0);
    const lc_site_costs *lines = judge(ranks, 2);
    assert_about(lines[3].absent, 150, 6);
    assert_about(lines[2].late, 50, 6);
    assert_about(lines[2].absent, 40, 6);
}

static void exchange_often(rank_sketch *ranks, int extra) {
    start(ranks, 2);
    for (int round = 0; round < 1000; round++) {
        for (int i = 0; i < 2; i++) {
            /* The samples of two ranks fall at different points of a round. */
            if (i) rank_runs(ranks[i], WORK, 2);
            if (i) rank_runs(ranks[i], EXTRA, extra);
            for (int call = 0; call < 1 + extra * !i; call++) rank_calls(ranks[i], SUM, 1, "0-1", 0);
            if (!i) rank_runs(ranks[i], WORK, 2);
        }
    }
}

TEST(short_calls_wait_only_for_what_a_peer_spends_less_in_them) {
    rank_sketch ranks[2];
    exchange_often(ranks, 0);
    assert_about(judge(ranks, 2)[3].brief, 2000, 0);
    exchange_often(ranks, 1);
    const lc_site_costs *lines = judge(ranks, 2);
    assert_about(lines[3].brief, 2000, 1);
    assert_about(lines[2].late, 1000, 1);
}

TEST(a_call_that_no_hook_reported_is_known_by_its_stack) {
    rank_sketch ranks[2];
    start(ranks, 2);
    rank_runs(ranks[0], "main@/a.c:3;PMPI_Win_fence;poll", 101);
    rank_runs(ranks[1], EXTRA, 100);
    rank_runs(ranks[1], "main@/a.c:3;PMPI_Win_fence", 1);
    assert_about(judge(ranks, 2)[2].late, 100, 1);
    assert_true(lc_starts_with(last.messages[3], "MPI_Win_fence, over all ranks"));
}

TEST(a_peer_that_was_not_merged_or_is_garbled_is_not_taken_for_transfer) {
    const char *const peers[] = {"0-2", "7", "0-4000000000/0", "5-1,x,,", "99999999999999999999"};
    for (size_t i = 0; i < LC_COUNT_OF(peers); i++) {
        rank_sketch ranks[2];
        start(ranks, 2);
        for (int rank = 0; rank < 2; rank++) rank_calls(ranks[rank], SUM, 50, peers[i], 0);
        assert_about(judge(ranks, 2)[3].unknown, 100, 0);
    }
}

TEST(one_late_rank_is_found_among_a_thousand) {
    enum { RANKS = 1000, LATE = 617 };
    static rank_sketch ranks[RANKS];
    start(ranks, RANKS);
    for (int i = 0; i < RANKS; i++) {
        rank_runs(ranks[i], EXTRA, i == LATE ? 50 : 0);
        rank_calls(ranks[i], SUM, i == LATE ? 1 : 51, "0-999", 0);
    }
    const lc_site_costs *lines = judge(ranks, RANKS);
    assert_about(lines[2].late, 999 * 50, 999);
    assert_int_equal(lines[3].rank.id, LATE);
    forget();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_collective_waits_for_the_last_rank_and_then_transfers),
        cmocka_unit_test(ranks_that_take_turns_to_be_late_do_not_cancel_out),
        cmocka_unit_test(a_transfer_is_not_blamed_on_a_rank_that_takes_no_part),
        cmocka_unit_test(a_rank_that_waits_itself_passes_the_blame_on),
        cmocka_unit_test(no_line_is_blamed_for_a_rank_that_does_not_run),
        cmocka_unit_test(short_calls_wait_only_for_what_a_peer_spends_less_in_them),
        cmocka_unit_test(a_call_that_no_hook_reported_is_known_by_its_stack),
        cmocka_unit_test(a_peer_that_was_not_merged_or_is_garbled_is_not_taken_for_transfer),
        cmocka_unit_test(one_late_rank_is_found_among_a_thousand),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
