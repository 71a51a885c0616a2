#include "ui/serve/shown.h"

#include <string.h>

#include "format/format.h"
#include "os/file.h"
#include "os/out_of_memory.h"
#include "os/output.h"
#include "query/diff/line_match.h"
#include "record/launch/credentials.h"
#include "ui/html/page.h"
#include "ui/serve/cache.h"

typedef struct {
    const char *path; /* or NULL */
    const char *name; /* what the page calls it */
    bool is_followed;
    bool is_typed; /* the name is what was typed, which says more than the command that ran it */
    bool is_cached;
} profile_origin;

static void set_trouble(lc_shown *shown, const char *lead, const lc_error *error) {
    free(shown->trouble);
    shown->trouble = error ? lc_format("%s%s", lead, error->message) : NULL;
}

static bool write_report(const lc_shown *shown, const lc_profile *profile, lc_error *error) {
    lc_output output;
    if (!lc_output_open(&output, shown->report, error)) return false;
    output.readers.scope = LC_READ_BY_OWNER;
    lc_buffer moved = {0};
    lc_page_find_moved_lines(profile, &moved);
    lc_page page = {.mode = LC_PAGE_REPORT, .query = shown->query, .profile = &shown->bytes, .moved = &moved};
    lc_page_write(output.stream, &page);
    LC_ARRAY_FREE(moved);
    return lc_output_close(&output, error);
}

static void save(lc_shown *shown, const lc_profile *profile) {
    lc_error error;
    if (!shown->report) shown->report = lc_cache_new(LC_CACHE_REPORT, &error);
    set_trouble(shown, "", NULL);
    if (shown->report && write_report(shown, profile, &error)) return;
    set_trouble(shown, "The report is not saved: ", &error);
    free(shown->report);
    shown->report = NULL;
}

static void free_sources(lc_shown *shown) {
    for (size_t i = 0; i < shown->sources.count; i++) {
        free(shown->sources.items[i].path);
        LC_ARRAY_FREE(shown->sources.items[i].text);
    }
    LC_ARRAY_FREE(shown->sources);
}

static void copy_sources(lc_shown *shown, const lc_profile *profile) {
    free_sources(shown);
    const char *folder = lc_profile_text(profile, profile->info.directory);
    for (size_t i = 0; i < profile->sources.count; i++) {
        const lc_source *source = &profile->sources.items[i];
        const char *path = lc_profile_text(profile, source->path);
        lc_profiled_source copy = {.path = *path == '/' || !*folder ? lc_format("%s", path)
                                                                    : lc_format("%s/%s", folder, path)};
        lc_buffer_add(&copy.text, source->text, source->length);
        LC_PUSH(shown->sources, copy);
    }
}

static bool is_unfinished(const lc_shown *shown) {
    return shown->shows_followed && shown->follower.is_unfinished;
}

typedef struct {
    lc_profile *profile;
    const char *name; /* of `contents`, which are still to be read; or NULL */
    lc_text contents;
    lc_buffer bytes;
} page_input;

static bool read_contents(void *context, lc_error *error) {
    page_input *input = context;
    return lc_read_profile(input->profile, input->name, input->contents, error);
}

static bool encode(void *context, lc_error *error) {
    page_input *input = context;
    return lc_page_encode(input->profile, &input->bytes, error);
}

/* The origin's texts may be the shown one's own. */
static bool adopt(lc_shown *shown, lc_profile *profile, profile_origin origin, lc_error *error) {
    page_input input = {.profile = profile};
    char *title = origin.is_typed ? lc_mask_script(origin.name) : lc_format("%s", origin.name);
    if (origin.is_typed || !profile->info.command) profile->info.command = lc_profile_intern(profile, title);
    free(title);
    lc_lint_attach(shown->lint, profile);
    if (!lc_attempt(encode, &input, origin.name, error)) {
        LC_ARRAY_FREE(input.bytes);
        return false;
    }
    bool continues = is_unfinished(shown) && origin.is_followed && strcmp(shown->path, origin.path) == 0 &&
                     shown->started_at == profile->info.started_at;
    if (!continues) {
        free(shown->report);
        shown->report = origin.is_cached ? lc_cache_beside(origin.path, LC_CACHE_REPORT) : NULL;
        shown->serial++;
    }
    char *name = lc_format("%s", origin.name), *path = origin.path ? lc_format("%s", origin.path) : NULL;
    free(shown->name);
    free(shown->path);
    LC_ARRAY_FREE(shown->bytes);
    shown->name = name;
    shown->path = path;
    shown->bytes = input.bytes;
    shown->started_at = profile->info.started_at;
    shown->is_typed = origin.is_typed;
    shown->shows_followed = origin.is_followed;
    shown->version++;
    copy_sources(shown, profile);
    save(shown, profile);
    return true;
}

/* `follower` is for that path. */
static bool read_file(lc_shown *shown, const char *path, lc_follower *follower, lc_error *error) {
    lc_follower_begin_reading(follower, path);
    bool can_follow = follower->status.st_size > 0;
    profile_origin origin = {can_follow ? path : NULL, strcmp(path, "-") != 0 ? path : "standard input",
                             .is_followed = can_follow};
    lc_profile *profile = lc_load_profile(path, false, error);
    bool adopted = profile && adopt(shown, profile, origin, error);
    lc_follower_end_reading(follower, adopted ? profile : NULL);
    lc_profile_free(profile);
    return adopted;
}

bool lc_shown_open(lc_shown *shown, const char *path, lc_error *error) {
    lc_follower follower = {0};
    if (!read_file(shown, path, &follower, error)) return false;
    free(shown->followed);
    shown->followed = shown->shows_followed ? lc_format("%s", shown->path) : NULL;
    shown->follower = follower;
    return true;
}

void lc_shown_await(lc_shown *shown, const char *path) {
    shown->followed = lc_format("%s", path);
}

bool lc_shown_open_run(lc_shown *shown, const char *path, const char *typed, bool is_cached, lc_error *error) {
    lc_profile *profile = lc_load_profile(path, false, error);
    profile_origin origin = {path, typed, .is_typed = true, .is_cached = is_cached};
    bool adopted = profile && adopt(shown, profile, origin, error);
    lc_profile_free(profile);
    return adopted;
}

bool lc_shown_take(lc_shown *shown, const char *name, lc_text contents, lc_error *error) {
    lc_profile *profile = lc_profile_new();
    page_input input = {.profile = profile, .name = name, .contents = contents};
    bool adopted =
        lc_attempt(read_contents, &input, name, error) && adopt(shown, profile, (profile_origin){.name = name}, error);
    lc_profile_free(profile);
    return adopted;
}

void lc_shown_follow(lc_shown *shown) {
    if (!lc_follower_is_due(&shown->follower, shown->followed)) return;
    if (!shown->shows_followed && !lc_follower_is_replaced(&shown->follower, shown->followed)) return;
    lc_follower follower = shown->follower;
    lc_error error;
    if (!read_file(shown, shown->followed, &follower, &error)) set_trouble(shown, "The file has changed, but ", &error);
    shown->follower = follower;
}

bool lc_shown_find_line(const lc_shown *shown, const char *source, uint32_t *line) {
    for (size_t i = 0; i < shown->sources.count; i++) {
        const lc_profiled_source *stored = &shown->sources.items[i];
        if (strcmp(stored->path, source) != 0) continue;
        lc_buffer disk = {0};
        bool exists = lc_read_source_file(stored->path, &disk);
        lc_text then = {stored->text.items, stored->text.count};
        if (exists) *line = lc_line_after_edit(then, (lc_text){disk.items, disk.count}, *line);
        LC_ARRAY_FREE(disk);
        return exists;
    }
    return true;
}

bool lc_shown_is_live(const lc_shown *shown) {
    return shown->shows_followed && lc_follower_is_live(&shown->follower, shown->followed);
}

void lc_shown_free(lc_shown *shown) {
    shown->follower.next_reading = 0;
    if (is_unfinished(shown)) lc_shown_follow(shown);
    LC_ARRAY_FREE(shown->bytes);
    free_sources(shown);
    free(shown->name);
    free(shown->path);
    free(shown->followed);
    free(shown->report);
    free(shown->trouble);
}
