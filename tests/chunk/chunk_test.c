#include <float.h>
#include <math.h>

#include "base/buffer.h"
#include "chunk/chunk.h"
#include "support/profiles.h"
#include "support/seeds.h"

/* Decodes each chunk as it is made. */
typedef struct {
    lc_profile *profile, *copy;
    lc_chunk_encoder *encoder;
    lc_buffer last;
    size_t chunks, largest;
} loop;

static bool decode_chunk(void *context, const void *bytes, size_t length, lc_error *error) {
    loop *self = context;
    if (!self->chunks++) keep_as_seed("lcp", (lc_text){bytes, length});
    self->largest = LC_MAX(self->largest, length);
    self->last.count = 0;
    lc_buffer_add(&self->last, bytes, length);
    return lc_chunk_decode(self->copy, bytes, length, error);
}

static loop *loop_new(void) {
    loop *self = lc_alloc(1, sizeof *self);
    *self = (loop){lc_profile_new(), lc_profile_new(), .encoder = lc_chunk_encoder_new(decode_chunk, self)};
    return self;
}

static void send(loop *self, const lc_samples *batch) {
    lc_error error;
    if (!lc_chunk_encode(self->encoder, self->profile, batch, &error)) fail_msg("%s", error.message);
    assert_same_profile(self->profile, self->copy);
}

static void loop_free(loop *self) {
    lc_profile_free(self->profile);
    lc_profile_free(self->copy);
    lc_chunk_encoder_free(self->encoder);
    LC_ARRAY_FREE(self->last);
    free(self);
}

static void add_sample(lc_profile *profile, int64_t time, double value) {
    lc_weight weight = {.value = value};
    assert_true(lc_profile_add_metric(profile, "cpu", "ns", &weight.metric));
    lc_samples_add(&profile->samples, (lc_sample){.time = time, .count = 1}, &weight, 1);
}

TEST(random_profiles_come_back_after_every_append) {
    for (uint64_t round = 0; round < 200; round++) {
        uint64_t seed = round;
        loop *self = loop_new();
        lc_samples batch = {0};
        for (int append = 0; append < 6; append++) {
            grow_randomly(&seed, self->profile, &batch, 1 + round % 40);
            send(self, &batch);
        }
        lc_samples_free(&batch);
        loop_free(self);
    }
}

TEST(every_pair_of_extreme_numbers_comes_back) {
    const double values[] = {0, 1, -1, 0.1, -2.5, 0x1p53, -0x1p53, 0x1p53 + 2, 0x1p63, DBL_MAX, -DBL_MAX, DBL_TRUE_MIN};
    const int64_t times[] = {0, 1, -1, 1000, INT64_MIN, INT64_MAX};
    for (size_t a = 0; a < LC_COUNT_OF(values); a++) {
        for (size_t b = 0; b < LC_COUNT_OF(values); b++) {
            loop *self = loop_new();
            add_sample(self->profile, times[a % LC_COUNT_OF(times)], values[a]);
            add_sample(self->profile, times[b % LC_COUNT_OF(times)], values[b]);
            send(self, &self->profile->samples);
            loop_free(self);
        }
    }
}

TEST(a_long_column_comes_back_when_all_its_values_or_all_but_one_are_the_same) {
    enum { ROWS = 2000 };
    const double values[] = {0, 7, 0.25};
    const size_t odd_rows[] = {0, 1, 100, ROWS - 1, ROWS};
    for (size_t v = 0; v < LC_COUNT_OF(values); v++) {
        for (size_t odd = 0; odd < LC_COUNT_OF(odd_rows); odd++) {
            loop *self = loop_new();
            for (size_t row = 0; row < ROWS; row++) {
                int64_t is_odd = row == odd_rows[odd];
                lc_span span = {.start = (int64_t)row * 50, .duration = (int64_t)values[v] + (is_odd << 40)};
                span.text = is_odd ? lc_profile_intern(self->profile, "odd") : 0;
                lc_span_set_size(&span, values[v] + (double)is_odd);
                LC_PUSH(self->profile->samples.spans, span);
            }
            send(self, &self->profile->samples);
            loop_free(self);
        }
    }
}

TEST(a_weight_that_is_not_a_number_is_refused) {
    loop *self = loop_new();
    add_sample(self->profile, 0, NAN);
    lc_error error;
    assert_false(lc_chunk_encode(self->encoder, self->profile, &self->profile->samples, &error));
    assert_non_null(strstr(error.message, "finite"));
    loop_free(self);
}

TEST(a_renamed_thread_costs_only_its_name) {
    loop *self = loop_new();
    for (uint32_t tid = 1; tid <= 1000; tid++) lc_profile_add_thread(self->profile, (lc_thread){.tid = tid});
    send(self, NULL);
    send(self, NULL);
    assert_int_equal(self->chunks, 1);
    self->profile->threads.items[500].name = lc_profile_intern(self->profile, "worker");
    send(self, NULL);
    assert_in_range(self->last.count, 1, 24);
    loop_free(self);
}

TEST(a_huge_append_is_split_into_bounded_chunks) {
    loop *self = loop_new();
    lc_frame_id frame = lc_profile_add_frame(self->profile, (lc_frame){.line = 1});
    for (uint32_t i = 0; i < 150000; i++) {
        lc_profile_add_stack(self->profile, i, frame);
        lc_profile_add_thread(self->profile, (lc_thread){.tid = i});
        add_sample(self->profile, i, i + 0.5);
    }
    enum { SOURCE_BYTES = 300000 };
    char *text = lc_alloc(SOURCE_BYTES, 1);
    for (int i = 0; i < 30; i++)
        lc_profile_add_source(self->profile, (lc_source){.text = text, .length = SOURCE_BYTES});
    send(self, &self->profile->samples);
    assert_in_range(self->largest, SOURCE_BYTES, 3 << 20);
    free(text);
    loop_free(self);
}

/* The bytes in these tests are written from docs/internals/format.md. */
#define BYTES(...)                                                                                                     \
    (const unsigned char[]){__VA_ARGS__}, sizeof(const unsigned char[]) {                                              \
        __VA_ARGS__                                                                                                    \
    }

TEST(tables_columns_and_languages_of_a_later_release_are_passed_over) {
    lc_profile *profile = lc_profile_new();
    lc_error error;
    assert_true(lc_chunk_decode(profile, BYTES(99, 3, 7, 7, 7), &error));
    assert_true(lc_chunk_decode(profile, BYTES(1, 15, 1, 1, 5, 2, 0, 14, 6, 3, 0, 0xc8, 1, 40, 2, 9, 9), &error));
    assert_int_equal(profile->functions.count, 2);
    assert_int_equal(profile->functions.items[1].line, 7);
    assert_int_equal(profile->functions.items[1].language, LC_LANGUAGE_UNKNOWN);
    lc_profile_free(profile);
}

static void assert_refused(const void *bytes, size_t length, const char *cause) {
    lc_profile *profile = lc_profile_new();
    lc_error error;
    assert_false(lc_chunk_decode(profile, bytes, length, &error));
    assert_string_equal(error.message, cause);
    assert_valid_profile(profile);
    lc_profile_free(profile);
}

TEST(rows_that_break_a_rule_are_refused) {
    assert_refused(BYTES(3, 6, 1, 1, 0, 2, 0, 2), "a bad parent in the stacks");
    assert_refused(BYTES(3, 6, 1, 1, 1, 2, 0, 2), "a bad frame in the stacks");
    assert_refused(BYTES(3, 6, 1, 1, 1, 2, 0, 1), "a bad frame in the stacks");
    assert_refused(BYTES(3, 2, 2, 1), "bad row numbers in the stacks");
    assert_refused(BYTES(3, 2, 1, 1, 3, 2, 1, 1), "bad row numbers in the stacks");
    assert_refused(BYTES(5, 2, 0, 1), "bad row numbers in the threads");
    assert_refused(BYTES(7, 2, 0, 65), "bad row numbers in the metrics");
    assert_refused(BYTES(12, 2, 1, 1), "bad row numbers in the info");
    assert_refused(BYTES(11, 4, 0, 0x81, 0x80, 4), "bad row numbers in the samples");
    assert_refused(BYTES(11, 6, 0, 1, 64, 2, 0, 2), "a bad weight in the samples");
    assert_refused(BYTES(7, 2, 0, 1, 11, 13, 0, 1, 64, 9, 3, 0, 0, 0, 0, 0, 0, 0xf0, 0x7f),
                   "a bad weight in the samples");
    assert_refused(BYTES(7, 2, 0, 1, 11, 10, 0, 1, 64, 2, 0, 2, 64, 2, 0, 2), "bad columns in the samples");
    assert_refused(BYTES(0, 9, 1, 2, 0, 5, 4, 1, 'a', 1, 'a'), "a repeated row in the strings");
    assert_refused(BYTES(0, 9, 1), "a block is cut short");
}

TEST(no_change_to_a_chunk_makes_an_invalid_profile) {
    size_t refused = 0;
    for (uint64_t round = 0; round < 20; round++) {
        uint64_t seed = round;
        loop *self = loop_new();
        lc_samples batch = {0};
        grow_randomly(&seed, self->profile, &batch, 8);
        send(self, &batch);
        for (int trial = 0; trial < 1000; trial++) {
            lc_buffer bytes = {0};
            lc_buffer_add(&bytes, self->last.items, self->last.count);
            for (int i = 0; i <= trial % 3; i++) {
                char *byte = &bytes.items[random_below(&seed, bytes.count)];
                *byte = (char)(*byte + (int)random_below(&seed, trial % 2 ? 256 : 5));
            }
            lc_profile *profile = lc_profile_new();
            lc_error error;
            refused += !lc_chunk_decode(profile, bytes.items, bytes.count, &error);
            assert_valid_profile(profile);
            lc_profile_free(profile);
            LC_ARRAY_FREE(bytes);
        }
        lc_samples_free(&batch);
        loop_free(self);
    }
    assert_in_range(refused, 1000, 19000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_profiles_come_back_after_every_append),
        cmocka_unit_test(every_pair_of_extreme_numbers_comes_back),
        cmocka_unit_test(a_long_column_comes_back_when_all_its_values_or_all_but_one_are_the_same),
        cmocka_unit_test(a_weight_that_is_not_a_number_is_refused),
        cmocka_unit_test(a_renamed_thread_costs_only_its_name),
        cmocka_unit_test(a_huge_append_is_split_into_bounded_chunks),
        cmocka_unit_test(tables_columns_and_languages_of_a_later_release_are_passed_over),
        cmocka_unit_test(rows_that_break_a_rule_are_refused),
        cmocka_unit_test(no_change_to_a_chunk_makes_an_invalid_profile),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
