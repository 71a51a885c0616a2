#include "record/build/sources/source_cache.h"

#include <string.h>

#include "os/file.h"
#include "query/filter/dependencies.h"
#include "query/filter/mine.h"
#include "query/runtimes.h"
#include "record/output/destination.h"
#include "symbol/dwarf/source_evidence.h"

enum { LARGEST_SOURCE = 16 << 20 };
/* Beyond these, a file is read only when a frame names it. */
enum { MOST_FILES_LISTED = 20000, MOST_FILES_READ_EARLY = 2000, MOST_BYTES_READ_EARLY = 32 << 20 };
enum { NAMED = 1, KEPT };

/* The pointer holds until the next call. */
static lc_source_snapshot *snapshot_of(lc_source_cache *cache, const char *path) {
    lc_string id = lc_intern(&cache->snapshot_paths, path);
    LC_EXTEND(cache->snapshots, (size_t)id + 1);
    return &cache->snapshots.items[id];
}

/* The times come last, so that they take in an edit that was made while we read. False only if a file is there and
   cannot be read. */
static bool read_snapshot(lc_source_snapshot *snapshot, const char *path, lc_error *error) {
    if (snapshot->exists || path[0] != '/' || !lc_read_source_times(path, &snapshot->times)) return true;
    lc_buffer bytes = {0};
    snapshot->exists = lc_read_file(path, LARGEST_SOURCE, &bytes, error);
    snapshot->text.count = 0;
    if (snapshot->exists && bytes.count) lc_buffer_add(&snapshot->text, bytes.items, bytes.count);
    LC_ARRAY_FREE(bytes);
    lc_read_source_times(path, &snapshot->times);
    return snapshot->exists;
}

static void read_early(lc_source_cache *cache, const char *path) {
    lc_source_snapshot *snapshot = snapshot_of(cache, path);
    if (snapshot->exists || cache->files_read_early >= MOST_FILES_READ_EARLY ||
        cache->bytes_read_early >= MOST_BYTES_READ_EARLY)
        return;
    lc_error ignored; /* it is tried again if a frame names it */
    read_snapshot(snapshot, path, &ignored);
    cache->files_read_early++;
    cache->bytes_read_early += snapshot->text.count;
}

/* In a job only one rank does this, since all would ask one file server for the same files at once. */
static void read_sources_of(lc_source_cache *cache, const lc_profile *profile, lc_binary *binary) {
    if (lc_own_rank() > 0) return;
    lc_strings paths = {0};
    lc_list_source_files(binary, MOST_FILES_LISTED, &paths);
    for (lc_string id = 1; id < lc_strings_count(&paths); id++) {
        const char *path = lc_strings_get(&paths, id).text;
        if (path[0] == '/' && lc_source_is_mine(profile, path)) read_early(cache, path);
    }
    lc_strings_free(&paths);
}

/* The first question about a binary also reads its sources. */
static int64_t build_time_of(lc_source_cache *cache, const lc_profile *profile, lc_code_origin origin) {
    uint32_t known = lc_map_get(&cache->build_time_by_binary, (uintptr_t)origin.binary);
    if (known) return cache->build_times.items[known - 1];
    int64_t time = origin.binary ? lc_binary_built_at(origin.binary, origin.address) : 0;
    if (!time) return 0;
    read_sources_of(cache, profile, origin.binary);
    LC_PUSH(cache->build_times, time);
    *lc_map_at(&cache->build_time_by_binary, (uintptr_t)origin.binary) = (uint32_t)cache->build_times.count;
    return time;
}

static bool is_stored(const lc_profile *profile, lc_source source) {
    const lc_source *stored = lc_profile_find_source(profile, source.path);
    return stored && stored->flags == source.flags && stored->length == source.length &&
           memcmp(stored->text, source.text, source.length) == 0;
}

static void store(lc_profile *profile, lc_string file, lc_source_snapshot *snapshot) {
    lc_source source = {file, snapshot->is_stale ? LC_SOURCE_NEWER_THAN_CODE : 0, lc_buffer_text(&snapshot->text),
                        snapshot->text.count};
    if (snapshot->exists && !is_stored(profile, source)) lc_profile_add_source(profile, source);
}

static void check_against_binary(lc_source_snapshot *snapshot, const char *path, lc_code_origin origin,
                                 int64_t built_at) {
    switch (lc_check_source(origin.binary, origin.address, path, &snapshot->text)) {
    case LC_TEXT_MATCHES: break;
    case LC_TEXT_DIFFERS: snapshot->is_stale = true; break;
    case LC_TEXT_MAY_MATCH: snapshot->is_stale |= lc_was_edited_after_build(&snapshot->times, built_at); break;
    case LC_TEXT_REPLACED: snapshot->exists = true; break;
    }
}

static void keep_file(lc_source_cache *cache, lc_profile *profile, lc_string file, lc_code_origin origin) {
    const char *path = lc_profile_text(profile, file);
    int64_t built_at = build_time_of(cache, profile, origin);
    lc_source_snapshot *snapshot = snapshot_of(cache, path);
    lc_error error;
    if (!read_snapshot(snapshot, path, &error))
        lc_profile_add_note(profile, "A source file is not stored in the profile: %s.", error.message);
    const lc_runtime_rules *runtime = lc_runtime_of_source(path);
    if (built_at && !(runtime && runtime->checks_sources)) {
        check_against_binary(snapshot, path, origin, built_at);
    } else if (!snapshot->is_dated && origin.started_at) {
        snapshot->is_stale |= snapshot->times.modified > LC_MAX(origin.started_at, built_at);
        snapshot->is_dated = true;
    }
    store(profile, file, snapshot);
}

static void learn_whose(lc_source_cache *cache, lc_profile *profile, lc_frame_id frame, pid_t pid) {
    lc_read_module_prefixes(&cache->prefixes, pid);
    lc_find_prefix_of(&cache->prefixes, profile, profile->frames.items[frame].file);
    lc_find_prefix_of(&cache->prefixes, profile, lc_frame_function(profile, frame)->binary);
    lc_note_project(profile, frame);
}

void lc_keep_sources(lc_source_cache *cache, lc_profile *profile, lc_code_origin origin) {
    for (; cache->frames_seen < profile->frames.count; cache->frames_seen++) {
        lc_frame_id frame = (lc_frame_id)cache->frames_seen;
        learn_whose(cache, profile, frame, origin.pid);
        lc_string file = profile->frames.items[frame].file;
        uint64_t pair = lc_pair(file, lc_frame_function(profile, frame)->binary);
        if (!file || lc_map_get(&cache->pairs_checked, pair)) continue;
        uint32_t offer = lc_map_get(&cache->offer_by_path, file), seen = lc_map_get(&cache->files_seen, file);
        bool keeps = offer || lc_frame_is_mine(profile, frame);
        *lc_map_at(&cache->files_seen, file) = keeps || seen == KEPT ? KEPT : NAMED;
        if (!keeps) continue;
        *lc_map_at(&cache->pairs_checked, pair) = true;
        if (!offer)
            keep_file(cache, profile, file, origin);
        else if (!is_stored(profile, cache->offers.items[offer - 1]))
            lc_profile_add_source(profile, cache->offers.items[offer - 1]);
    }
}

/* The file was edited and then run again, so code of both texts may be in the profile. The newer is kept. */
static void read_anew_if_edited(lc_source_cache *cache, lc_profile *profile, const char *path) {
    lc_source_snapshot *snapshot = snapshot_of(cache, path), fresh = {.is_dated = true};
    lc_error ignored;
    if (!lc_read_source_times(path, &fresh.times) || fresh.times.modified == snapshot->times.modified ||
        !read_snapshot(&fresh, path, &ignored))
        return;
    fresh.is_stale = snapshot->is_stale || fresh.text.count != snapshot->text.count ||
                     memcmp(lc_buffer_text(&fresh.text), lc_buffer_text(&snapshot->text), fresh.text.count) != 0;
    LC_ARRAY_FREE(snapshot->text);
    *snapshot = fresh;
    lc_string file = lc_strings_find(&profile->strings, path, strlen(path));
    if (file && lc_map_get(&cache->files_seen, file) == KEPT && !lc_map_get(&cache->offer_by_path, file))
        store(profile, file, snapshot);
}

/* Whether a word of the command is the end of its path, as `../test/run` is of /home/me/test/run. */
static bool is_script(const lc_profile *profile, const char *path) {
    size_t path_length = strlen(path);
    for (const char *word = lc_profile_text(profile, profile->info.command); *word;) {
        while (lc_starts_with(word, "./") || lc_starts_with(word, "../")) word = strchr(word, '/') + 1;
        size_t length = strcspn(word, " ");
        if (length && length <= path_length) {
            const char *end = path + path_length - length;
            if (!memcmp(end, word, length) && (end == path || end[-1] == '/')) return true;
        }
        word += length + (word[length] == ' ');
    }
    return false;
}

void lc_note_evaluation(lc_source_cache *cache, lc_profile *profile, const lc_wire_evaluated *record) {
    /* Whether a folder such as `vendor` holds the project is known only once the script has a frame. */
    if (lc_path_is_installed(profile, record->path) && !lc_source_is_mine(profile, record->path)) return;
    lc_source_snapshot *snapshot = snapshot_of(cache, record->path);
    if (snapshot->exists) {
        /* A script goes on after each file that it includes, with the text that was read at the start. */
        if (!is_script(profile, record->path)) read_anew_if_edited(cache, profile, record->path);
    } else {
        lc_error ignored; /* it is tried again if a frame names it */
        read_snapshot(snapshot, record->path, &ignored);
        snapshot->is_stale |= snapshot->times.modified > record->time;
    }
    snapshot->is_dated = snapshot->exists;
}

void lc_offer_source(lc_source_cache *cache, lc_profile *profile, const lc_wire_source *record) {
    lc_string path = lc_profile_intern(profile, record->bytes + record->length);
    char *text = memcpy(lc_alloc((size_t)record->length + 1, 1), record->bytes, record->length);
    lc_source source = {path, record->uncertain ? LC_SOURCE_NEWER_THAN_CODE : 0, text, record->length};
    uint32_t *offer = lc_map_at(&cache->offer_by_path, path);
    if (!*offer) {
        LC_PUSH(cache->offers, (lc_source){0});
        *offer = (uint32_t)cache->offers.count;
    }
    free((void *)cache->offers.items[*offer - 1].text);
    cache->offers.items[*offer - 1] = source;
    if (lc_map_get(&cache->files_seen, path) && !is_stored(profile, source)) lc_profile_add_source(profile, source);
}

void lc_source_cache_free(lc_source_cache *cache) {
    for (size_t i = 0; i < cache->offers.count; i++) free((void *)cache->offers.items[i].text);
    LC_ARRAY_FREE(cache->offers);
    lc_map_free(&cache->offer_by_path);
    for (size_t i = 0; i < cache->snapshots.count; i++) LC_ARRAY_FREE(cache->snapshots.items[i].text);
    LC_ARRAY_FREE(cache->snapshots);
    lc_strings_free(&cache->snapshot_paths);
    LC_ARRAY_FREE(cache->build_times);
    lc_map_free(&cache->build_time_by_binary);
    lc_map_free(&cache->pairs_checked);
    lc_map_free(&cache->files_seen);
    lc_prefix_finder_free(&cache->prefixes);
}
