#include "record/sources.h"

#include <sys/stat.h>

#include "os/clock.h"
#include "os/file.h"
#include "query/mine.h"

enum { LARGEST_SOURCE = 16 << 20 };

static void keep_file(lc_profile *profile, lc_string path, int64_t compiled_at) {
    const char *name = lc_profile_text(profile, path);
    struct stat status;
    if (name[0] != '/' || stat(name, &status) != 0 || !S_ISREG(status.st_mode)) return;
    lc_buffer text = {0};
    lc_error error;
    if (lc_read_file(name, LARGEST_SOURCE, &text, &error)) {
        /* A second's grace, since an installer or a copy may write the two files in either order. */
        bool newer = compiled_at && lc_nanoseconds(status.st_mtim) > compiled_at + LC_SECOND;
        lc_profile_add_source(profile,
                              (lc_source){path, newer ? LC_SOURCE_NEWER_THAN_CODE : 0, text.items, text.count});
    } else {
        lc_profile_add_note(profile, "A source file is not stored in the profile: %s.", error.message);
    }
    LC_ARRAY_FREE(text);
}

void lc_keep_sources(lc_source_keeper *keeper, lc_profile *profile, int64_t compiled_at) {
    for (; keeper->frames_seen < profile->frames.count; keeper->frames_seen++) {
        lc_frame_id frame = (lc_frame_id)keeper->frames_seen;
        lc_string file = profile->frames.items[frame].file;
        if (!file || lc_map_get(&keeper->files_seen, file) || !lc_frame_is_mine(profile, frame)) continue;
        *lc_map_at(&keeper->files_seen, file) = 1;
        keep_file(profile, file, compiled_at);
    }
}

void lc_source_keeper_free(lc_source_keeper *keeper) {
    lc_map_free(&keeper->files_seen);
}
