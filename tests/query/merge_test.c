#include "query/merge.h"
#include "support/profiles.h"
#include "support/sketch.h"
#include "view/top.h"

static void merge(lc_merger *merger, const lc_profile *input) {
    lc_error error;
    if (!lc_merge(merger, input, (lc_placement){0}, "input", &error)) fail_msg("%s", error.message);
}

static void assert_same_text(const lc_profile *a, lc_string x, const lc_profile *b, lc_string y) {
    lc_text ours = lc_strings_get(&a->strings, x), theirs = lc_strings_get(&b->strings, y);
    assert_same_bytes(ours.text, ours.length, theirs.text, theirs.length);
}

static void assert_same_stack(const lc_profile *a, lc_stack_id x, const lc_profile *b, lc_stack_id y) {
    for (; x && y; x = a->stacks.items[x].parent, y = b->stacks.items[y].parent) {
        lc_frame ours = a->frames.items[a->stacks.items[x].frame], theirs = b->frames.items[b->stacks.items[y].frame];
        lc_function f = a->functions.items[ours.function], g = b->functions.items[theirs.function];
        assert_true(ours.line == theirs.line && ours.flags == theirs.flags);
        assert_true(f.line == g.line && f.flags == g.flags && f.language == g.language);
        lc_string texts[][2] = {{ours.file, theirs.file}, {f.name, g.name},     {f.signature, g.signature},
                                {f.module, g.module},     {f.binary, g.binary}, {f.file, g.file}};
        for (size_t i = 0; i < LC_COUNT_OF(texts); i++) assert_same_text(a, texts[i][0], b, texts[i][1]);
    }
    assert_int_equal(x, y);
}

static void assert_same_context(const lc_profile *a, lc_context x, const lc_profile *b, lc_context y) {
    lc_thread s = a->threads.items[x.thread], t = b->threads.items[y.thread];
    lc_process p = a->processes.items[s.process], q = b->processes.items[t.process];
    assert_true(x.task == y.task && s.tid == t.tid && p.pid == q.pid && p.rank == q.rank);
    lc_string zone_a = lc_frame_function(a, a->stacks.items[x.zones].frame)->name;
    lc_string zone_b = lc_frame_function(b, b->stacks.items[y.zones].frame)->name;
    lc_string texts[][2] = {{zone_a, zone_b}, {x.type, y.type},       {s.name, t.name},
                            {p.name, q.name}, {p.command, q.command}, {p.host, q.host}};
    for (size_t i = 0; i < LC_COUNT_OF(texts); i++) assert_same_text(a, texts[i][0], b, texts[i][1]);
}

static void assert_holds_samples(const lc_profile *whole, const lc_profile *part) {
    assert_int_equal(whole->samples.count, part->samples.count);
    for (size_t row = 0; row < part->samples.count; row++) {
        lc_sample x = lc_samples_get(&whole->samples, row), y = lc_samples_get(&part->samples, row);
        assert_true(x.time == y.time && x.count == y.count);
        assert_same_stack(whole, x.stack, part, y.stack);
        assert_same_context(whole, whole->contexts.items[x.context], part, part->contexts.items[y.context]);
        lc_location here = whole->locations.items[x.location], there = part->locations.items[y.location];
        assert_int_equal(here.address, there.address);
        assert_same_stack(whole, here.frames, part, there.frames);
        assert_same_text(whole, whole->binaries.items[here.binary].build_id, part,
                         part->binaries.items[there.binary].build_id);
        lc_weight ours[LC_MAX_METRICS], theirs[LC_MAX_METRICS];
        size_t count = lc_samples_weights(&part->samples, row, theirs);
        assert_int_equal(lc_samples_weights(&whole->samples, row, ours), count);
        for (size_t i = 0; i < count; i++) {
            assert_true(ours[i].value == theirs[i].value);
            assert_same_text(whole, whole->metrics.items[ours[i].metric].name, part,
                             part->metrics.items[theirs[i].metric].name);
        }
    }
}

TEST(every_sample_keeps_its_meaning_whatever_the_order_of_the_metrics) {
    lc_merger merger = lc_merger_new();
    for (uint64_t round = 0, seed = 1; round < 30; round++) {
        lc_profile *input = lc_profile_new();
        static const char *const names[] = {"m0", "m1", "m2", "m3"};
        lc_metric_id id;
        for (size_t i = 0; i < 4; i++) lc_profile_add_metric(input, names[(i + round) % 4], "ns", &id);
        lc_samples batch = {0};
        for (int i = 0; i < 4; i++) grow_randomly(&seed, input, &batch, 30);
        input->edges.count = 0; /* which do not mix with stacks */
        merge(&merger, input);
        assert_valid_profile(merger.profile);
        assert_holds_samples(merger.profile, input);
        lc_samples_clear(&merger.profile->samples);
        lc_samples_free(&batch);
        lc_profile_free(input);
    }
    lc_merger_free(&merger);
}

TEST(what_the_inputs_share_is_kept_once) {
    lc_merger merger = lc_merger_new();
    lc_profile *input = sketch_solver(), *whole = merger.profile;
    lc_profile_add_note(input, "A note.");
    lc_profile_add_library_root(input, "/opt");
    lc_string file = input->sources.items[0].path;
    lc_profile_add_finding(input, (lc_finding){file, 3, file, lc_profile_intern(input, "boxed"), 0});
    merge(&merger, input);
    merge(&merger, input);
    assert_int_equal(whole->stacks.count, input->stacks.count);
    assert_true(whole->sources.count == 1 && whole->notes.count == 1 && whole->library_roots.count == 1);
    assert_int_equal(whole->findings.count, 1);
    assert_string_equal(lc_profile_text(whole, whole->findings.items[0].message), "boxed");
    assert_true(whole->info.cpu_time == 2000000000 && whole->info.duration == 1250000000 && whole->info.complete);

    lc_profile_add_source(input, (lc_source){file, 0, "edited", 6});
    input->info.complete = false;
    merge(&merger, input);
    assert_non_null(strstr(lc_profile_text(whole, LC_LAST(whole->notes)), "versions of /home/me/solve.c"));
    assert_true(whole->sources.count == 1 && !whole->info.complete);
    lc_profile_free(input);
    lc_merger_free(&merger);
}

TEST(notes_that_differ_by_rank_do_not_flood_the_report) {
    lc_merger merger = lc_merger_new();
    for (int rank = 0; rank < 100; rank++) {
        lc_profile *input = lc_profile_new();
        lc_profile_add_note(input, "Process %d was killed.", rank);
        merge(&merger, input);
        lc_profile_free(input);
    }
    assert_int_equal(merger.profile->notes.count, 21);
    assert_non_null(strstr(lc_profile_text(merger.profile, LC_LAST(merger.profile->notes)), "left out"));
    lc_merger_free(&merger);
}

TEST(another_unit_or_method_is_another_metric) {
    lc_merger merger = lc_merger_new();
    lc_profile *input = sketch_solver();
    merge(&merger, input);
    input->metrics.items[0].unit = lc_profile_intern(input, "samples");
    lc_error error;
    assert_false(lc_merge(&merger, input, (lc_placement){0}, "other", &error));
    assert_non_null(strstr(error.message, "input has cpu (ns), but other has cpu (samples)"));
    input->metrics.items[0].unit = lc_profile_intern(input, "ns");
    input->metrics.items[0].flags = LC_METRIC_EXACT;
    assert_false(lc_merge(&merger, input, (lc_placement){0}, "other", &error));
    assert_non_null(strstr(error.message, "but other has cpu (ns, exact)"));
    lc_profile_free(input);
    lc_merger_free(&merger);
}

/* Counts are milliseconds. */
static void merge_rank(lc_merger *merger, int32_t rank, uint32_t first, uint32_t second) {
    lc_profile *input = lc_profile_new();
    lc_process_id process = lc_profile_add_process(input, (lc_process){.pid = 7, .rank = rank});
    lc_thread_id thread = lc_profile_add_thread(input, (lc_thread){.process = process, .tid = 7});
    lc_context_id context = lc_profile_add_context(input, (lc_context){.thread = thread});
    sketch_sample(input, (lc_sample){0, sketch_stack(input, 0, "main@/a.c:1;memcpy"), context, first, 0});
    sketch_sample(input, (lc_sample){0, sketch_stack(input, 0, "main@/a.c:2"), context, second, 0});
    merge(merger, input);
    lc_profile_free(input);
}

static void assert_spread(lc_rank_stats rank_stats, double min, double mean, double max, int32_t slowest) {
    assert_true(rank_stats.min == MILLISECONDS(min) && rank_stats.mean == MILLISECONDS(mean) &&
                rank_stats.max == MILLISECONDS(max));
    assert_int_equal(rank_stats.slowest, slowest);
}

TEST(a_rank_without_the_row_counts_as_nothing_and_the_launcher_not_at_all) {
    lc_merger merger = lc_merger_new();
    merge_rank(&merger, -1, 1000, 0);
    merge_rank(&merger, 9, 20, 6);
    merge_rank(&merger, 2, 30, 0);
    merge_rank(&merger, 5, 10, 6);
    merge_rank(&merger, 2, 30, 0);
    lc_selection selection = select_by(merger.profile, (lc_query){0});
    lc_top_view lines = lc_view_top(&selection, LC_BY_LINE, (lc_order){0}, 0),
                ranks = lc_view_top(&selection, LC_BY_PROCESS, (lc_order){0}, 0);
    assert_spread(lines.rows.items[0].rank_stats, 10, 30, 60, 2);
    assert_spread(lines.rows.items[1].rank_stats, 0, 4, 6, 5);
    assert_int_equal(ranks.rows.count, 4);
    assert_string_equal(ranks.rows.items[1].label.name, "rank 2");
    lc_top_view_free(&lines);
    lc_top_view_free(&ranks);
    lc_selection_free(&selection);

    selection = select_by(merger.profile, (lc_query){WITH_FILTERS({LC_FILTER_NOT_UNDER, "memcpy"})});
    lines = lc_view_top(&selection, LC_BY_FUNCTION, (lc_order){0}, 0);
    assert_spread(lines.rows.items[0].rank_stats, 0, 4, 6, 5);
    lc_top_view_free(&lines);
    lc_selection_free(&selection);
    lc_merger_free(&merger);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_sample_keeps_its_meaning_whatever_the_order_of_the_metrics),
        cmocka_unit_test(what_the_inputs_share_is_kept_once),
        cmocka_unit_test(notes_that_differ_by_rank_do_not_flood_the_report),
        cmocka_unit_test(another_unit_or_method_is_another_metric),
        cmocka_unit_test(a_rank_without_the_row_counts_as_nothing_and_the_launcher_not_at_all),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
