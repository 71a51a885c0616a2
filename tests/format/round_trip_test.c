/* Random profiles go through each writer and back through its reader. */
#include <math.h>

#include "support/formats.h"
#include "support/sketch.h"

enum { ROUNDS = 150 };

/* What a format can hold, beside the names and the first metric. */
enum { LINES = 1, THREADS = 2, INLINING = 4, SIGNS = 8, METRICS = 16, STACKS = 32 };

typedef struct {
    const char *name;
    uint32_t keeps;
    double nanoseconds; /* in the unit that comes back */
} route;

static const char *const names[] = {"main",       "step!",  "a b", "größe<T, U>", "(1)",
                                    "\"quoted\"", "back\\", "+",   "fn=x",        "ns::f"};

static lc_frame_id random_frame(uint64_t *seed, lc_profile *profile, uint32_t keeps, bool may_be_inlined) {
    uint32_t which = random_below(seed, LC_COUNT_OF(names)), line = 1 + random_below(seed, 3);
    lc_import_place place = {.name = lc_text_of(names[which])};
    if (keeps & LINES && which % 3) {
        place.file = lc_text_of(which % 2 ? "/home/me/a.jl" : "/home/me/with space.c");
        place.line = line;
    }
    if (keeps & INLINING && may_be_inlined && which > 6) place.flags = LC_FRAME_INLINED;
    return lc_import_frame(profile, place);
}

/* It holds only what the format can, so nothing may change on the way. */
static lc_profile *random_profile(uint64_t *seed, uint32_t keeps) {
    lc_profile *profile = lc_profile_new();
    lc_weight weights[2];
    assert_true(lc_profile_add_metric(profile, "wall", "ns", &weights[0].metric));
    assert_true(lc_profile_add_metric(profile, "size", "bytes", &weights[1].metric));
    int64_t time = 0;
    for (uint32_t left = 1 + random_below(seed, 60); left; left--) {
        lc_sample sample = {.stack = random_below(seed, profile->stacks.count), .count = 1};
        for (uint32_t more = random_below(seed, 4) + !sample.stack; more; more--)
            sample.stack =
                lc_profile_add_stack(profile, sample.stack, random_frame(seed, profile, keeps, sample.stack));
        uint32_t thread = random_below(seed, 3);
        if (keeps & THREADS)
            sample.context = lc_import_thread(profile, 1 + thread / 2, 5 + thread, lc_text_of(names[thread]));
        sample.time = time += random_below(seed, 3000000);
        weights[0].value = 1000.0 * (1 + random_below(seed, 2000));
        weights[1].value = (double)random_below(seed, 100) - (keeps & SIGNS ? 50 : 0);
        lc_samples_add(&profile->samples, sample, weights, 2);
    }
    return profile;
}

static lc_profile *through(const char *name, const lc_profile *profile) {
    const lc_file_format *format = NULL;
    for (size_t i = 0; (format = lc_writable_format(i)) && strcmp(format->name, name) != 0;) i++;
    if (!format) abort();
    char *bytes = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&bytes, &length);
    lc_selection selection = select_by(profile, (lc_query){.all = true, .keeps_rows = true});
    format->write(stream, &selection);
    assert_int_equal(fclose(stream), 0);
    lc_selection_free(&selection);
    lc_profile *copy = read_as_format(name, (lc_text){bytes, length});
    free(bytes);
    return copy;
}

static void assert_same(const lc_profile *profile, lc_metric_id metric, const lc_profile *copy, lc_metric_id its) {
    char *expected = outline_of(profile, metric);
    assert_outline(copy, its, expected);
    free(expected);
}

/* Puts each sample on a stack of its innermost frame alone. */
static void keep_leaves(lc_profile *profile) {
    for (size_t row = 0; row < profile->samples.count; row++)
        profile->samples.stacks[row] =
            lc_profile_add_stack(profile, 0, profile->stacks.items[profile->samples.stacks[row]].frame);
}

static void check(route way) {
    for (uint64_t round = 0; round < ROUNDS; round++) {
        uint64_t seed = round;
        lc_profile *profile = random_profile(&seed, way.keeps), *copy = through(way.name, profile);
        assert_true(copy->info.complete);
        for (size_t row = 0; row < copy->samples.count; row++) {
            if (!(way.keeps & THREADS)) copy->samples.contexts[row] = 0;
            copy->samples.weights[0][row] = rint(copy->samples.weights[0][row] * way.nanoseconds);
        }
        if (!(way.keeps & STACKS)) keep_leaves(profile);
        assert_same(profile, 0, copy, 0);
        lc_metric_id size = 0;
        if (way.keeps & METRICS) {
            assert_true(lc_profile_find_metric(copy, "size", &size));
            assert_same(profile, 1, copy, size);
        }
        lc_profile_free(copy);
        lc_profile_free(profile);
    }
}

TEST(pprof_keeps_all_but_times) {
    check((route){"pprof", STACKS | LINES | THREADS | INLINING | SIGNS | METRICS, 1});
}

TEST(folded_keeps_stacks_of_names) {
    check((route){"folded", STACKS, 1});
}

TEST(speedscope_keeps_stacks_of_lines) {
    check((route){"speedscope", STACKS | LINES, 1});
}

TEST(a_trace_keeps_stacks_of_lines_on_their_threads) {
    check((route){"trace", STACKS | LINES | THREADS, 1000});
}

TEST(firefox_keeps_stacks_of_lines_with_their_inlining_on_their_threads) {
    check((route){"firefox", STACKS | LINES | THREADS | INLINING, 1});
}

TEST(callgrind_keeps_each_lines_own_costs) {
    check((route){"callgrind", LINES | METRICS, 1});
}

TEST(fractions_add_up_in_a_format_of_integers) {
    lc_profile *profile = lc_profile_new();
    lc_weight weight = {.value = 0.25};
    assert_true(lc_profile_add_metric(profile, "share", "count", &weight.metric));
    for (int i = 0; i < 40; i++)
        lc_samples_add(&profile->samples, (lc_sample){.stack = sketch_stack(profile, 0, "main"), .count = 1}, &weight,
                       1);
    lc_profile *copy = through("pprof", profile);
    assert_outline(copy, 0, "main 10\n");
    lc_profile_free(copy);
    lc_profile_free(profile);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pprof_keeps_all_but_times),
        cmocka_unit_test(folded_keeps_stacks_of_names),
        cmocka_unit_test(speedscope_keeps_stacks_of_lines),
        cmocka_unit_test(a_trace_keeps_stacks_of_lines_on_their_threads),
        cmocka_unit_test(firefox_keeps_stacks_of_lines_with_their_inlining_on_their_threads),
        cmocka_unit_test(callgrind_keeps_each_lines_own_costs),
        cmocka_unit_test(fractions_add_up_in_a_format_of_integers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
