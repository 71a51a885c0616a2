#include "ui/serve/shown.h"

#include <string.h>

#include "format/format.h"
#include "os/clock.h"
#include "os/file.h"
#include "os/out_of_memory.h"
#include "os/output.h"
#include "record/launch/credentials.h"
#include "ui/html/page.h"
#include "ui/serve/cache.h"

enum { PAUSE_PER_READING = 10 };

/* A recorder writes at least once a second. */
#define LONGEST_SILENCE (4 * LC_SECOND)
/* Each attempt that runs out of memory leaves some unfreed. */
#define PAUSE_WHEN_TOO_LARGE (30 * LC_SECOND)

static void set_trouble(lc_shown *shown, const char *lead, const lc_error *error) {
    free(shown->trouble);
    shown->trouble = error ? lc_format("%s%s", lead, error->message) : NULL;
}

static bool write_report(const lc_shown *shown, lc_error *error) {
    lc_output output;
    if (!lc_output_open(&output, shown->report, error)) return false;
    output.readers.scope = LC_READ_BY_OWNER;
    lc_page_write(output.stream, &(lc_page){.mode = LC_PAGE_REPORT, .query = shown->query, .profile = &shown->bytes});
    return lc_output_close(&output, error);
}

static void save(lc_shown *shown) {
    lc_error error;
    if (!shown->report) shown->report = lc_cache_new(LC_CACHE_REPORT, &error);
    shown->is_saved = true;
    set_trouble(shown, "", NULL);
    if (shown->report && write_report(shown, &error)) return;
    set_trouble(shown, "The report is not saved: ", &error);
    free(shown->report);
    shown->report = NULL;
}

static void catch_up(lc_shown *shown) {
    if (lc_shown_exists(shown) && !shown->is_saved) save(shown);
}

static bool is_unfinished(const lc_shown *shown) {
    return lc_shown_exists(shown) && shown->path && !shown->is_complete;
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
static bool adopt(lc_shown *shown, lc_profile *profile, lc_origin origin, lc_error *error) {
    page_input input = {.profile = profile};
    char *title = origin.is_typed ? lc_mask_script(origin.name) : lc_format("%s", origin.name);
    if (origin.is_typed || !profile->info.command) profile->info.command = lc_profile_intern(profile, title);
    free(title);
    lc_lint_attach(shown->lint, profile);
    if (!lc_attempt(encode, &input, origin.name, error)) {
        LC_ARRAY_FREE(input.bytes);
        return false;
    }
    bool continues = is_unfinished(shown) && origin.path && strcmp(shown->path, origin.path) == 0 &&
                     shown->started_at == profile->info.started_at;
    if (!continues) {
        catch_up(shown);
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
    shown->is_complete = profile->info.complete;
    shown->version++;
    shown->is_saved = false;
    if (!continues || shown->is_complete) save(shown);
    return true;
}

bool lc_shown_open(lc_shown *shown, lc_origin origin, lc_error *error) {
    int64_t start = lc_now();
    struct stat file = {0};
    bool can_follow = strcmp(origin.path, "-") != 0 && stat(origin.path, &file) == 0 && S_ISREG(file.st_mode);
    lc_profile *profile = lc_load_profile(origin.path, false, error);
    if (!can_follow) origin.path = NULL;
    bool adopted = profile && adopt(shown, profile, origin, error);
    lc_profile_free(profile);
    if (!adopted) return false;
    shown->file = file;
    shown->changed_at = lc_now() - LC_MAX(lc_clock_read(CLOCK_REALTIME) - lc_nanoseconds(file.st_mtim), 0);
    shown->next_reading = shown->is_complete ? 0 : lc_now() + PAUSE_PER_READING * (lc_now() - start);
    return true;
}

bool lc_shown_take(lc_shown *shown, const char *name, lc_text contents, lc_error *error) {
    lc_profile *profile = lc_profile_new();
    page_input input = {.profile = profile, .name = name, .contents = contents};
    bool adopted =
        lc_attempt(read_contents, &input, name, error) && adopt(shown, profile, (lc_origin){.name = name}, error);
    lc_profile_free(profile);
    return adopted;
}

void lc_shown_await(lc_shown *shown, const char *path) {
    shown->path = lc_format("%s", path);
    shown->name = lc_format("%s", path);
}

static bool has_changed(const lc_shown *shown, struct stat *now) {
    return shown->path && stat(shown->path, now) == 0 && S_ISREG(now->st_mode) &&
           lc_file_has_changed(&shown->file, now);
}

void lc_shown_follow(lc_shown *shown) {
    struct stat now;
    if (lc_now() < shown->next_reading || !has_changed(shown, &now)) return;
    lc_error error;
    if (lc_shown_open(shown, (lc_origin){.path = shown->path, .name = shown->name}, &error)) return;
    shown->file = now;
    if (lc_attempt_ran_out_of_memory()) shown->next_reading = lc_now() + PAUSE_WHEN_TOO_LARGE;
    set_trouble(shown, "The file has changed, but ", &error);
}

bool lc_shown_is_live(const lc_shown *shown) {
    struct stat now;
    return is_unfinished(shown) && (lc_now() < shown->changed_at + LONGEST_SILENCE || has_changed(shown, &now));
}

void lc_shown_free(lc_shown *shown) {
    shown->next_reading = 0;
    if (is_unfinished(shown)) lc_shown_follow(shown);
    catch_up(shown);
    LC_ARRAY_FREE(shown->bytes);
    free(shown->name);
    free(shown->path);
    free(shown->report);
    free(shown->trouble);
}
