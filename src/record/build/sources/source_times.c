#include "record/build/sources/source_times.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "base/strings.h"
#include "os/clock.h"

/* An installer or a copy writes a source and its binary within this time, in either order. */
#define COPYING_TIME LC_SECOND
/* A checkout fills a folder within this time of making it. */
#define CHECKOUT_TIME (10 * LC_SECOND)
/* Reproducible builds and container images give files a fixed time, before 2001. */
#define EARLIEST_REAL_TIME (1000000000 * LC_SECOND)

static int64_t created_at(const char *path) {
#ifdef STATX_BTIME
    struct statx status;
    if (statx(AT_FDCWD, path, 0, STATX_BTIME, &status) == 0 && status.stx_mask & STATX_BTIME)
        return status.stx_btime.tv_sec * LC_SECOND + status.stx_btime.tv_nsec;
#endif
    (void)path;
    return 0;
}

bool lc_read_source_times(const char *path, lc_source_times *times) {
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode)) return false;
    char *folder = lc_format("%.*s", (int)(lc_base_name(path) - path), path);
    *times = (lc_source_times){lc_nanoseconds(status.st_mtim), created_at(path), created_at(folder)};
    free(folder);
    return true;
}

/* A file that came with a folder which is itself younger than the binary is a fresh checkout, and its time says when it
   was fetched. */
static bool came_with_new_folder(const lc_source_times *times, int64_t built_at) {
    return times->folder_created > built_at && times->created - times->folder_created < CHECKOUT_TIME &&
           llabs(times->modified - times->created) < COPYING_TIME;
}

bool lc_was_edited_after_build(const lc_source_times *times, int64_t built_at) {
    if (times->modified <= built_at || built_at < EARLIEST_REAL_TIME) return false;
    if (times->created && times->created <= built_at) return true;
    return times->modified > built_at + COPYING_TIME && !came_with_new_folder(times, built_at);
}
