#include "ui/serve/current_profile.h"

#include <string.h>

#include "format/format.h"
#include "os/file.h"
#include "os/out_of_memory.h"
#include "os/output.h"
#include "query/diff/line_match.h"
#include "query/parallel/elapsed.h"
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

static void set_problem(lc_current_profile *current, const char *lead, const lc_error *error) {
    free(current->problem);
    current->problem = error ? lc_format("%s%s", lead, error->message) : NULL;
}

static bool write_report(const lc_current_profile *current, const lc_profile *profile, lc_error *error) {
    lc_output output;
    if (!lc_output_open(&output, current->report, error)) return false;
    output.readers.scope = LC_READ_BY_OWNER;
    lc_buffer moved = {0};
    lc_page_find_moved_lines(profile, &moved);
    lc_page page = {.mode = LC_PAGE_REPORT, .query = current->query, .profile = &current->bytes, .moved = &moved};
    lc_page_write(output.stream, &page);
    LC_ARRAY_FREE(moved);
    return lc_output_close(&output, error);
}

static void save(lc_current_profile *current, const lc_profile *profile) {
    lc_error error;
    if (!current->report) current->report = lc_cache_new(LC_CACHE_REPORT, &error);
    set_problem(current, "", NULL);
    if (current->report && write_report(current, profile, &error)) return;
    set_problem(current, "The report is not saved: ", &error);
    free(current->report);
    current->report = NULL;
}

static void free_sources(lc_current_profile *current) {
    for (size_t i = 0; i < current->sources.count; i++) {
        free(current->sources.items[i].path);
        LC_ARRAY_FREE(current->sources.items[i].text);
    }
    LC_ARRAY_FREE(current->sources);
}

static void copy_sources(lc_current_profile *current, const lc_profile *profile) {
    free_sources(current);
    const char *folder = lc_profile_text(profile, profile->info.directory);
    for (size_t i = 0; i < profile->sources.count; i++) {
        const lc_source *source = &profile->sources.items[i];
        const char *path = lc_profile_text(profile, source->path);
        lc_profiled_source copy = {.path = *path == '/' || !*folder ? lc_format("%s", path)
                                                                    : lc_format("%s/%s", folder, path)};
        lc_buffer_add(&copy.text, source->text, source->length);
        LC_PUSH(current->sources, copy);
    }
}

static bool is_unfinished(const lc_current_profile *current) {
    return current->shows_followed && current->follower.is_unfinished;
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

/* The origin's texts may belong to `current`. */
static bool adopt(lc_current_profile *current, lc_profile *profile, profile_origin origin, lc_error *error) {
    page_input input = {.profile = profile};
    char *title = origin.is_typed ? lc_mask_script(origin.name) : lc_format("%s", origin.name);
    if (origin.is_typed || !profile->info.command) profile->info.command = lc_profile_intern(profile, title);
    free(title);
    lc_lint_attach(current->lint, profile);
    if (lc_names_elapsed(current->query->metric)) lc_derive_elapsed(profile);
    if (!lc_attempt(encode, &input, origin.name, error)) {
        LC_ARRAY_FREE(input.bytes);
        return false;
    }
    /* A file that was read before its first chunk was written had no start time yet. */
    bool is_same_start = !current->started_at || current->started_at == profile->info.started_at;
    bool continues =
        is_unfinished(current) && origin.is_followed && strcmp(current->path, origin.path) == 0 && is_same_start;
    if (!continues) {
        free(current->report);
        current->report = origin.is_cached ? lc_cache_sibling_path(origin.path, LC_CACHE_REPORT) : NULL;
        current->serial++;
    }
    char *name = lc_format("%s", origin.name), *path = origin.path ? lc_format("%s", origin.path) : NULL;
    free(current->name);
    free(current->path);
    LC_ARRAY_FREE(current->bytes);
    current->name = name;
    current->path = path;
    current->bytes = input.bytes;
    current->started_at = profile->info.started_at;
    current->is_typed = origin.is_typed;
    current->shows_followed = origin.is_followed;
    current->version++;
    copy_sources(current, profile);
    save(current, profile);
    return true;
}

/* `follower` is for that path. */
static bool read_file(lc_current_profile *current, const char *path, lc_follower *follower, lc_error *error) {
    lc_follower_begin_reading(follower, path);
    bool can_follow = follower->status.st_size > 0;
    profile_origin origin = {can_follow ? path : NULL, strcmp(path, "-") != 0 ? path : "standard input",
                             .is_followed = can_follow};
    lc_profile *profile = lc_load_profile(path, false, error);
    bool adopted = profile && adopt(current, profile, origin, error);
    lc_follower_end_reading(follower, adopted ? profile : NULL);
    lc_profile_free(profile);
    return adopted;
}

bool lc_current_profile_open(lc_current_profile *current, const char *path, lc_error *error) {
    lc_follower follower = {0};
    if (!read_file(current, path, &follower, error)) return false;
    free(current->followed);
    current->followed = current->shows_followed ? lc_format("%s", current->path) : NULL;
    current->follower = follower;
    return true;
}

void lc_current_profile_await(lc_current_profile *current, const char *path) {
    current->followed = lc_format("%s", path);
}

bool lc_current_profile_open_run(lc_current_profile *current, const char *path, const char *typed, bool is_cached,
                                 lc_error *error) {
    lc_profile *profile = lc_load_profile(path, false, error);
    profile_origin origin = {path, typed, .is_typed = true, .is_cached = is_cached};
    bool adopted = profile && adopt(current, profile, origin, error);
    lc_profile_free(profile);
    return adopted;
}

bool lc_current_profile_upload(lc_current_profile *current, const char *name, lc_text contents, lc_error *error) {
    lc_profile *profile = lc_profile_new();
    page_input input = {.profile = profile, .name = name, .contents = contents};
    bool adopted = lc_attempt(read_contents, &input, name, error) &&
                   adopt(current, profile, (profile_origin){.name = name}, error);
    lc_profile_free(profile);
    return adopted;
}

void lc_current_profile_follow(lc_current_profile *current) {
    if (!lc_follower_is_due(&current->follower, current->followed)) return;
    if (!current->shows_followed && !lc_follower_is_replaced(&current->follower, current->followed)) return;
    lc_follower follower = current->follower;
    lc_error error;
    if (!read_file(current, current->followed, &follower, &error))
        set_problem(current, "The file has changed, but ", &error);
    current->follower = follower;
}

bool lc_current_profile_find_line(const lc_current_profile *current, const char *source, uint32_t *line) {
    for (size_t i = 0; i < current->sources.count; i++) {
        const lc_profiled_source *stored = &current->sources.items[i];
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

bool lc_current_profile_is_live(const lc_current_profile *current) {
    return current->shows_followed && lc_follower_is_live(&current->follower, current->followed);
}

void lc_current_profile_free(lc_current_profile *current) {
    current->follower.next_reading = 0;
    if (is_unfinished(current)) lc_current_profile_follow(current);
    LC_ARRAY_FREE(current->bytes);
    free_sources(current);
    free(current->name);
    free(current->path);
    free(current->followed);
    free(current->report);
    free(current->problem);
}
