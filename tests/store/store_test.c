#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>
#include <xxhash.h>

#include "os/file.h"
#include "store/store.h"
#include "support/profiles.h"

enum { HEADER_BYTES = 12, APPENDS = 5 };

typedef struct {
    lc_profile *profile;
    lc_buffer bytes;
    size_t ends[APPENDS], samples[APPENDS]; /* in all, after each append */
} recording;

static lc_store_writer *start_file(int *fd) {
    lc_error error;
    *fd = memfd_create("profile", 0);
    lc_store_writer *writer = lc_store_writer_new(*fd, "profile", &error);
    assert_non_null(writer);
    return writer;
}

static lc_buffer end_file(lc_store_writer *writer, int fd) {
    lc_buffer bytes = {0};
    lc_error error;
    lc_store_writer_free(writer);
    assert_int_equal(lseek(fd, 0, SEEK_SET), 0);
    assert_true(lc_read_all(fd, "profile", SIZE_MAX / 2, &bytes, &error));
    close(fd);
    return bytes;
}

static recording record(uint64_t seed) {
    recording made = {.profile = lc_profile_new()};
    int fd;
    lc_store_writer *writer = start_file(&fd);
    lc_samples batch = {0};
    for (int i = 0; i < APPENDS; i++) {
        grow_randomly(&seed, made.profile, &batch, 6);
        made.profile->info.complete = i == APPENDS - 1;
        lc_error error;
        assert_true(lc_store_append(writer, made.profile, &batch, &error));
        made.ends[i] = (size_t)lseek(fd, 0, SEEK_CUR);
        made.samples[i] = made.profile->samples.count;
    }
    lc_samples_free(&batch);
    made.bytes = end_file(writer, fd);
    return made;
}

static void recording_free(recording *made) {
    lc_profile_free(made->profile);
    LC_ARRAY_FREE(made->bytes);
}

static lc_profile *read_profile(const void *bytes, size_t length, bool totals_only) {
    lc_profile *profile = lc_profile_new();
    profile->samples.totals_only = totals_only;
    lc_error error;
    if (!lc_store_read(profile, bytes, length, &error)) fail_msg("%s", error.message);
    assert_valid_profile(profile);
    return profile;
}

/* The appends that end by byte `good` are all there, nothing else is, and the user is told. */
static void assert_read_up_to(const recording *made, size_t length, size_t good) {
    size_t samples = 0;
    for (int i = 0; i < APPENDS && made->ends[i] <= good; i++) samples = made->samples[i];
    lc_profile *profile = read_profile(made->bytes.items, length, false);
    assert_int_equal(profile->samples.count, samples);
    assert_same_samples(&profile->samples, &made->profile->samples, samples);
    assert_false(profile->info.complete);
    assert_non_null(strstr(lc_profile_text(profile, LC_LAST(profile->notes)), "cut"));
    lc_profile_free(profile);
}

static void assert_refused(const void *bytes, size_t length, const char *words) {
    lc_profile *profile = lc_profile_new();
    lc_error error;
    assert_false(lc_store_read(profile, bytes, length, &error));
    assert_non_null(strstr(error.message, words));
    lc_profile_free(profile);
}

TEST(a_file_reads_back_as_it_was_written) {
    for (uint64_t seed = 0; seed < 50; seed++) {
        recording made = record(seed);
        assert_true(lc_store_recognises(made.bytes.items, made.bytes.count));
        lc_profile *profile = read_profile(made.bytes.items, made.bytes.count, false);
        assert_same_profile(profile, made.profile);
        lc_profile_free(profile);
        recording_free(&made);
    }
}

TEST(a_file_cut_at_any_byte_opens_up_to_its_last_whole_chunk) {
    recording made = record(1);
    for (size_t length = 0; length < HEADER_BYTES; length++) assert_refused(made.bytes.items, length, "profile");
    for (size_t length = HEADER_BYTES; length < made.bytes.count; length++) assert_read_up_to(&made, length, length);
    recording_free(&made);
}

TEST(a_file_damaged_at_any_byte_opens_up_to_the_damage) {
    recording made = record(2);
    for (size_t at = HEADER_BYTES; at < made.bytes.count; at++) {
        char saved = made.bytes.items[at];
        made.bytes.items[at] = (char)(saved ^ 1 << at % 8);
        assert_read_up_to(&made, made.bytes.count, at);
        made.bytes.items[at] = saved;
    }
    recording_free(&made);
}

TEST(a_newer_version_and_another_kind_of_file_are_told_apart) {
    assert_refused("\x89LCP\r\n\x1a\n\2\0\0\0", HEADER_BYTES, "format version 2");
    assert_refused("main;work 10\n", 13, "not a linecost profile");
}

static void add_chunk(lc_buffer *file, uint32_t type, const char *payload, uint32_t length) {
    size_t start = file->count;
    uint32_t header[] = {0, type, length};
    lc_buffer_add(file, header, sizeof header);
    lc_buffer_add(file, payload, length);
    uint32_t checksum = XXH32(file->items + start + 4, 8 + length, 0);
    memcpy(file->items + start, &checksum, sizeof checksum);
}

/* These bytes follow docs/internals/format.md and owe nothing to the writer. Every release must read them. */
TEST(the_documented_example_reads_after_a_chunk_of_unknown_type) {
    static const char rows[] = "\x28\xb5\x2f\xfd\x20\x27\x39\x01\x00" /* zstd: one raw block of 39 bytes */
                               "\x00\x09\x01\x01\x00\x05\x04\x03\x63\x70\x75"
                               "\x07\x06\x00\x01\x00\x02\x00\x02"
                               "\x0b\x12\x00\x02\x00\x05\x02\xe8\x07\x0a\x04\x03\x02\x00\x02\x40\x03\x00\xd0\x0f";
    lc_buffer file = {0};
    lc_buffer_add(&file, "\x89LCP\r\n\x1a\n\1\0\0\0", HEADER_BYTES);
    add_chunk(&file, 77, "later", 5);
    add_chunk(&file, 1, rows, sizeof rows - 1);
    lc_profile *profile = read_profile(file.items, file.count, false);
    const lc_samples *samples = &profile->samples;
    assert_int_equal(samples->count, 2);
    assert_string_equal(lc_profile_text(profile, profile->metrics.items[0].name), "cpu");
    assert_true(samples->times[0] == 5000 && samples->times[1] == 7000);
    assert_true(samples->counts[1] == 1 && samples->weights[0][1] == 1000);
    lc_profile_free(profile);
    LC_ARRAY_FREE(file);
}

TEST(a_chunk_that_claims_a_huge_size_is_not_decompressed) {
    static const char frame[] = "\x28\xb5\x2f\xfd\xa0\x01\x00\x00\x08\x01\x00\x00"; /* 128 MiB and 1 byte */
    lc_buffer file = {0};
    lc_buffer_add(&file, "\x89LCP\r\n\x1a\n\1\0\0\0", HEADER_BYTES);
    add_chunk(&file, 1, frame, sizeof frame - 1);
    lc_profile *profile = read_profile(file.items, file.count, false);
    assert_non_null(strstr(lc_profile_text(profile, LC_LAST(profile->notes)), "too large"));
    lc_profile_free(profile);
    LC_ARRAY_FREE(file);
}

TEST(after_a_failed_write_every_append_fails_with_its_cause) {
    int fd, full = open("/dev/full", O_WRONLY);
    lc_error error;
    assert_null(lc_store_writer_new(full, "full", &error));
    lc_store_writer *writer = start_file(&fd);
    int file = dup(fd);
    lc_profile *profile = lc_profile_new();
    const int targets[] = {full, file};
    for (size_t i = 0; i < LC_COUNT_OF(targets); i++) {
        assert_int_equal(dup2(targets[i], fd), fd);
        close(targets[i]);
        profile->info.duration++;
        error = (lc_error){""};
        assert_false(lc_store_append(writer, profile, &profile->samples, &error));
        assert_non_null(strstr(error.message, "No space left"));
    }
    lc_buffer bytes = end_file(writer, fd);
    assert_int_equal(bytes.count, HEADER_BYTES);
    LC_ARRAY_FREE(bytes);
    lc_profile_free(profile);
}

TEST(a_steady_recording_is_small_and_its_totals_grow_only_with_stacks) {
    enum { SECONDS = 30, RATE = 1000, STACKS = 500 };
    uint64_t seed = 3;
    lc_profile *profile = lc_profile_new();
    lc_weight weight;
    assert_true(lc_profile_add_metric(profile, "cpu", "ns", &weight.metric));
    for (lc_stack_id i = 0; i < STACKS; i++) lc_profile_add_stack(profile, i, 0);
    int fd;
    lc_store_writer *writer = start_file(&fd);
    for (int second = 0; second < SECONDS; second++) {
        lc_samples_clear(&profile->samples);
        for (int i = 0; i < RATE; i++) {
            int64_t step = 1000 * (int64_t)(980 + random_below(&seed, 40));
            weight.value = (double)step;
            profile->info.duration += step;
            lc_sample sample = {profile->info.duration, 1 + random_below(&seed, STACKS), .count = 1};
            lc_samples_add(&profile->samples, sample, &weight, 1);
        }
        lc_error error;
        assert_true(lc_store_append(writer, profile, &profile->samples, &error));
    }
    lc_buffer bytes = end_file(writer, fd);
    assert_in_range(bytes.count, 1, 5 * SECONDS * RATE);
    lc_profile *totals = read_profile(bytes.items, bytes.count, true);
    assert_int_equal(totals->samples.count, STACKS);
    double sum = 0;
    for (size_t row = 0; row < STACKS; row++) sum += totals->samples.weights[0][row];
    assert_true(sum == (double)profile->info.duration);
    lc_profile_free(totals);
    lc_profile_free(profile);
    LC_ARRAY_FREE(bytes);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_reads_back_as_it_was_written),
        cmocka_unit_test(a_file_cut_at_any_byte_opens_up_to_its_last_whole_chunk),
        cmocka_unit_test(a_file_damaged_at_any_byte_opens_up_to_the_damage),
        cmocka_unit_test(a_newer_version_and_another_kind_of_file_are_told_apart),
        cmocka_unit_test(the_documented_example_reads_after_a_chunk_of_unknown_type),
        cmocka_unit_test(a_chunk_that_claims_a_huge_size_is_not_decompressed),
        cmocka_unit_test(after_a_failed_write_every_append_fails_with_its_cause),
        cmocka_unit_test(a_steady_recording_is_small_and_its_totals_grow_only_with_stacks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
