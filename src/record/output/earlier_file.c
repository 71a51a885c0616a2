#include "record/output/earlier_file.h"

#include <errno.h>
#include <string.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

#include "os/clock.h"
#include "os/file.h"
#include "store/store.h"

enum { MOST_CHANCE_SAMPLES = 4, LARGEST_EMPTY_FILE = 256 << 10, LONGEST_SILENCE_S = 5 };
/* A wait is one sample however long it lasts. */
#define HEAVIEST_CHANCE_SAMPLE (20.0 * LC_MILLISECOND)

static bool is_by_chance(const lc_profile *profile, lc_weight weight) {
    return strcmp(lc_profile_text(profile, profile->metrics.items[weight.metric].unit), "ns") == 0 &&
           weight.value <= HEAVIEST_CHANCE_SAMPLE;
}

bool lc_recording_is_empty(const lc_profile *profile) {
    const lc_samples *samples = &profile->samples;
    if (profile->sources.count || lc_span_count(samples) || samples->count > MOST_CHANCE_SAMPLES) return false;
    uint64_t count = 0;
    for (size_t row = 0; row < samples->count; row++) {
        count += samples->counts[row];
        lc_weight weights[LC_MAX_METRICS];
        for (size_t i = lc_samples_weights(samples, row, weights); i-- > 0;)
            if (!is_by_chance(profile, weights[i])) return false;
    }
    return count <= MOST_CHANCE_SAMPLES;
}

bool lc_is_file_at(FILE *stream, const char *path) {
    struct stat opened, named;
    return fstat(fileno(stream), &opened) == 0 && lstat(path, &named) == 0 && lc_is_same_file(&opened, &named);
}

void lc_mark_in_progress(int fd) {
    (void)flock(fd, LOCK_EX | LOCK_NB); /* where there are no locks, others go by the time of the last write */
}

void lc_mark_finished(int fd) {
    (void)flock(fd, LOCK_UN);
}

static lc_earlier_kind kind_by_contents(int fd, bool may_be_growing) {
    lc_buffer bytes = {0};
    lc_profile *profile = lc_profile_new();
    profile->samples.totals_only = true;
    lc_error ignored; /* a file that we cannot read, such as a newer version's, is kept as a recording */
    bool is_read = lc_read_all(fd, "", SIZE_MAX / 2, &bytes, &ignored) &&
                   lc_store_read(profile, bytes.items, bytes.count, &ignored);
    lc_earlier_kind kind = is_read && may_be_growing && !profile->info.complete ? LC_EARLIER_IN_PROGRESS
                           : is_read && lc_recording_is_empty(profile)          ? LC_EARLIER_EMPTY
                                                                                : LC_EARLIER_RECORDING;
    lc_profile_free(profile);
    LC_ARRAY_FREE(bytes);
    return kind;
}

static lc_earlier_kind lock_and_examine(int fd) {
    bool is_locked = flock(fd, LOCK_EX | LOCK_NB) == 0;
    if (!is_locked && errno == EWOULDBLOCK) return LC_EARLIER_IN_PROGRESS;
    struct stat status;
    char start[16];
    ssize_t length = pread(fd, start, sizeof start, 0);
    if (length < 0 || fstat(fd, &status) != 0) return LC_EARLIER_FOREIGN;
    if (!length) return LC_EARLIER_BLANK;
    if (!lc_store_recognises(start, (size_t)length)) return LC_EARLIER_FOREIGN;
    /* A recorder writes at least once a second. */
    bool may_be_growing = !is_locked && status.st_mtime >= time(NULL) - LONGEST_SILENCE_S;
    return may_be_growing || status.st_size <= LARGEST_EMPTY_FILE ? kind_by_contents(fd, may_be_growing)
                                                                  : LC_EARLIER_RECORDING;
}

lc_earlier_file lc_earlier_file_open(const char *path) {
    struct stat status;
    if (lstat(path, &status) != 0) return (lc_earlier_file){LC_EARLIER_NONE, NULL};
    if (!S_ISREG(status.st_mode)) return (lc_earlier_file){LC_EARLIER_FOREIGN, NULL};
    /* NFS locks only a file that is open for writing. */
    FILE *stream = fopen(path, "r+e");
    if (!stream) return (lc_earlier_file){errno == ENOENT ? LC_EARLIER_NONE : LC_EARLIER_FOREIGN, NULL};
    lc_earlier_file file = {lock_and_examine(fileno(stream)), stream};
    /* Another run has replaced it since it was opened. */
    if (!lc_is_file_at(stream, path)) file.kind = LC_EARLIER_IN_PROGRESS;
    return file;
}

void lc_earlier_file_close(lc_earlier_file *file) {
    if (file->stream) (void)fclose(file->stream);
    *file = (lc_earlier_file){0};
}
