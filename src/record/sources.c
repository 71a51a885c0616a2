#include "record/sources.h"

#include <string.h>
#include <sys/stat.h>

#include "os/clock.h"
#include "os/file.h"
#include "query/dependencies.h"
#include "query/mine.h"

enum { LARGEST_SOURCE = 16 << 20 };
enum { NAMED = 1, KEPT };

static void keep_file(lc_profile *profile, lc_string path, int64_t compiled_at) {
    const char *name = lc_profile_text(profile, path);
    struct stat status;
    if (name[0] != '/' || stat(name, &status) != 0 || !S_ISREG(status.st_mode)) return;
    lc_buffer text = {0};
    lc_error error;
    if (lc_read_file(name, LARGEST_SOURCE, &text, &error)) {
        bool newer = compiled_at && lc_nanoseconds(status.st_mtim) > compiled_at;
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
        lc_read_module_prefixes(&keeper->prefixes, 0);
        lc_find_prefix_of(&keeper->prefixes, profile, file);
        lc_find_prefix_of(&keeper->prefixes, profile, lc_frame_function(profile, frame)->binary);
        lc_note_project(profile, frame);
        if (!file || lc_map_get(&keeper->files_seen, file) == KEPT) continue;
        uint32_t offer = lc_map_get(&keeper->offer_by_path, file), read = lc_map_get(&keeper->reading_by_path, file);
        bool keeps = offer || lc_frame_is_mine(profile, frame);
        *lc_map_at(&keeper->files_seen, file) = keeps ? KEPT : NAMED;
        if (offer)
            lc_profile_add_source(profile, keeper->offers.items[offer - 1]);
        else if (keeps)
            keep_file(profile, file, read ? keeper->readings.items[read - 1] : compiled_at);
    }
}

void lc_note_evaluation(lc_source_keeper *keeper, lc_profile *profile, const lc_wire_evaluated *record) {
    if (lc_path_is_installed(profile, record->path)) return;
    uint32_t *read = lc_map_at(&keeper->reading_by_path, lc_profile_intern(profile, record->path));
    if (*read) return;
    LC_PUSH(keeper->readings, record->time);
    *read = (uint32_t)keeper->readings.count;
}

static bool is_stored(const lc_profile *profile, lc_source source) {
    const lc_source *stored = lc_profile_find_source(profile, source.path);
    return stored && stored->flags == source.flags && stored->length == source.length &&
           memcmp(stored->text, source.text, source.length) == 0;
}

void lc_offer_source(lc_source_keeper *keeper, lc_profile *profile, const lc_wire_source *record) {
    lc_string path = lc_profile_intern(profile, record->bytes + record->length);
    char *text = memcpy(lc_alloc((size_t)record->length + 1, 1), record->bytes, record->length);
    lc_source source = {path, record->uncertain ? LC_SOURCE_NEWER_THAN_CODE : 0, text, record->length};
    uint32_t *offer = lc_map_at(&keeper->offer_by_path, path);
    if (!*offer) {
        LC_PUSH(keeper->offers, (lc_source){0});
        *offer = (uint32_t)keeper->offers.count;
    }
    free((void *)keeper->offers.items[*offer - 1].text);
    keeper->offers.items[*offer - 1] = source;
    if (lc_map_get(&keeper->files_seen, path) && !is_stored(profile, source)) lc_profile_add_source(profile, source);
}

void lc_source_keeper_free(lc_source_keeper *keeper) {
    for (size_t i = 0; i < keeper->offers.count; i++) free((void *)keeper->offers.items[i].text);
    LC_ARRAY_FREE(keeper->offers);
    lc_map_free(&keeper->offer_by_path);
    LC_ARRAY_FREE(keeper->readings);
    lc_map_free(&keeper->reading_by_path);
    lc_map_free(&keeper->files_seen);
    lc_prefix_finder_free(&keeper->prefixes);
}
