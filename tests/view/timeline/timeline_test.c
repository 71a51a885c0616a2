#include "view/timeline/timeline.h"

#include <math.h>

#include "query/spans/invocations.h"
#include "support/unit.h"

static lc_context_id context_for(lc_profile *profile, const char *name, uint32_t flags) {
    lc_function function = {.name = lc_profile_intern(profile, name), .flags = LC_FUNCTION_ZONE | flags};
    lc_frame_id kind = lc_profile_add_frame(profile, (lc_frame){lc_profile_add_function(profile, function), 0, 7, 0});
    return lc_profile_add_context(profile, (lc_context){.zones = lc_profile_add_stack(profile, 0, kind)});
}

static void assert_cut(const lc_timeline_row *row, lc_window window, size_t cells) {
    lc_pieces pieces = {0};
    lc_row_cut(row, window, cells, &pieces);
    assert_true(pieces.count <= 2 * cells + 5);
    size_t first = pieces.count ? pieces.items[0].first : 0, next = first;
    for (size_t i = 0; i < pieces.count; i++) {
        int64_t sum = 0, longest = 0;
        assert_int_equal(pieces.items[i].first, next);
        for (size_t left = pieces.items[i].count; left; left--, next++) {
            sum += lc_row_span(row, next)->duration;
            longest = LC_MAX(longest, lc_row_span(row, next)->duration);
        }
        assert_int_equal(pieces.items[i].digest.sum, sum);
        assert_int_equal(lc_row_span(row, pieces.items[i].digest.highest)->duration, longest);
    }
    for (size_t at = 0; at < row->spans.count; at++) {
        const lc_span *span = lc_row_span(row, at);
        assert_true(!at || lc_span_end(lc_row_span(row, at - 1)) <= span->start);
        if (span->start < window.to && lc_span_end(span) > window.from) assert_true(at >= first && at < next);
    }
    LC_ARRAY_FREE(pieces);
}

TEST(any_window_has_all_of_its_spans_in_few_pieces) {
    for (uint64_t seed = 0, round = 0; round < 40; round++) {
        lc_profile *profile = lc_profile_new();
        lc_context_id context = context_for(profile, "zone", 0);
        for (size_t left = 1 + random_below(&seed, 5000); left; left--) {
            lc_span span = {.start = (int64_t)random_below(&seed, 1000000) - 1000, .context = context};
            span.duration = random_below(&seed, left % 100 ? 50 : 50000);
            LC_PUSH(profile->samples.spans, span);
        }
        lc_span_filter filter = lc_every_span(profile);
        lc_timeline timeline = lc_timeline_for(&filter);
        size_t count = 0;
        for (size_t row = 0; row < timeline.rows.count; row++) {
            double from = random_below(&seed, 1000000), width = random_below(&seed, 1000000);
            assert_cut(&timeline.rows.items[row], lc_timeline_window(&timeline, from, width), 1 + round);
            count += timeline.rows.items[row].spans.count;
        }
        assert_int_equal(count, profile->samples.spans.count);
        lc_timeline_free(&timeline);
        lc_profile_free(profile);
    }
}

TEST(a_call_has_the_gpu_time_that_it_launched) {
    lc_profile *profile = lc_profile_new();
    lc_context_id call = context_for(profile, "f", LC_FUNCTION_TIMED_CALL);
    lc_context_id kernel = context_for(profile, "k", LC_FUNCTION_ON_GPU);
    lc_stack_id line = profile->contexts.items[context_for(profile, "launcher", 0)].zones;
    const lc_span spans[] = {{0, 100, .context = call},
                             {200, 100, .context = call},
                             {10, 30, .context = kernel, .stack = line},
                             {400, 50, .context = kernel, .stack = line}};
    for (size_t i = 0; i < LC_COUNT_OF(spans); i++) LC_PUSH(profile->samples.spans, spans[i]);
    lc_span_filter filter = lc_every_span(profile);
    lc_invocations found = lc_find_invocations(&filter, (const bool[]){false, true, false, false});
    assert_true(isnan(found.first.items[0].gpu));
    lc_invocations_free(&found);

    lc_metric_id gpu;
    lc_profile_add_metric(profile, "gpu", "ns", &gpu);
    lc_context elsewhere = {.thread = lc_profile_add_thread(profile, (lc_thread){.tid = 2})};
    lc_samples_add(&profile->samples, (lc_sample){5, line, call, 1, 0}, &(lc_weight){gpu, 30}, 1);
    lc_samples_add(&profile->samples, (lc_sample){290, line, call, 1, 0}, &(lc_weight){gpu, 50}, 1);
    lc_samples_add(&profile->samples, (lc_sample){250, line, lc_profile_add_context(profile, elsewhere), 1, 0},
                   &(lc_weight){gpu, 7}, 1);
    found = lc_find_invocations(&filter, (const bool[]){false, true, false, false});
    assert_true(found.first.items[0].gpu == 30 && found.first.items[1].gpu == 50);
    lc_invocations_free(&found);
    found = lc_find_invocations(&filter, (const bool[]){false, false, false, true});
    assert_true(found.figures.count == 2 && found.first.items[0].gpu == 30 && isnan(found.first.items[0].cpu));
    lc_invocations_free(&found);
    lc_profile_free(profile);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(any_window_has_all_of_its_spans_in_few_pieces),
                                       cmocka_unit_test(a_call_has_the_gpu_time_that_it_launched)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
