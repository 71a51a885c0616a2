#include "os/follower.h"

#include <string.h>

#include "os/clock.h"
#include "os/file.h"
#include "os/out_of_memory.h"

enum { PAUSE_PER_READING = 10 };

/* A recorder writes more often than once a second, even if the program is idle. */
#define LONGEST_SILENCE (5 * LC_SECOND)

bool lc_can_follow(const char *path, struct stat *status) {
    return path && strcmp(path, "-") != 0 && stat(path, status) == 0 && S_ISREG(status->st_mode) && status->st_size;
}

static bool has_grown(const struct stat *before, const struct stat *now) {
    return lc_is_same_file(before, now) && now->st_size > before->st_size;
}

bool lc_file_keeps_growing(const struct stat *before, const struct stat *now) {
    return has_grown(before, now) && lc_nanoseconds(now->st_mtim) < lc_nanoseconds(before->st_mtim) + LONGEST_SILENCE;
}

void lc_follower_begin_reading(lc_follower *follower, const char *path) {
    struct stat now;
    if (!lc_can_follow(path, &now)) now = (struct stat){0};
    follower->read_at = lc_now();
    if (has_grown(&follower->status, &now))
        follower->written_at = follower->read_at;
    else if (lc_file_has_changed(&follower->status, &now))
        follower->written_at =
            follower->read_at - LC_MAX(lc_clock_read(CLOCK_REALTIME) - lc_nanoseconds(now.st_mtim), 0);
    follower->status = now;
}

void lc_follower_end_reading(lc_follower *follower, const lc_profile *profile) {
    int64_t now = lc_now();
    follower->is_unfinished = profile && !profile->info.complete && follower->status.st_size;
    follower->next_reading = follower->is_unfinished ? now + PAUSE_PER_READING * (now - follower->read_at) : 0;
    /* A file that is too large stays so as it grows, and each attempt leaves some memory unfreed. */
    if (!profile && lc_attempt_ran_out_of_memory()) follower->next_reading = INT64_MAX;
}

static bool has_changed(const lc_follower *follower, const char *path, struct stat *now) {
    return lc_can_follow(path, now) && lc_file_has_changed(&follower->status, now);
}

bool lc_follower_is_due(const lc_follower *follower, const char *path) {
    struct stat now;
    return has_changed(follower, path, &now) &&
           (lc_now() >= follower->next_reading || !has_grown(&follower->status, &now));
}

bool lc_follower_is_replaced(const lc_follower *follower, const char *path) {
    struct stat now;
    return has_changed(follower, path, &now) && !(follower->is_unfinished && has_grown(&follower->status, &now));
}

bool lc_follower_is_live(const lc_follower *follower, const char *path) {
    struct stat now;
    return follower->is_unfinished && (lc_now() < follower->written_at + LONGEST_SILENCE ||
                                       (lc_can_follow(path, &now) && has_grown(&follower->status, &now)));
}
