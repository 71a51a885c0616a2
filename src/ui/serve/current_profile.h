/* The profile that the page shows, the file that the server follows, and the report that is saved in the cache.
   A function that fails leaves the last profile in place. */
#ifndef LC_UI_SERVE_CURRENT_PROFILE_H
#define LC_UI_SERVE_CURRENT_PROFILE_H

#include "base/buffer.h"
#include "format/lint.h"
#include "os/follower.h"
#include "query/query.h"

/* A source file as the profile holds it. */
typedef struct {
    char *path; /* after the recording's folder, if it was relative */
    lc_buffer text;
} lc_profiled_source;

/* It owns all that it points to, but the query and the lint. */
typedef struct {
    const lc_query *query;
    const lc_lint *lint;
    lc_buffer bytes; /* as the page reads it; empty until there is a profile */
    LC_ARRAY(lc_profiled_source) sources;
    int64_t started_at;
    unsigned serial;  /* grows with each other recording */
    unsigned version; /* grows with each reading */
    char *name;
    bool is_typed; /* the name is what was typed in the box */
    char *path;    /* or NULL */

    /* The file that was named last, on the command line or by Julia. A run from the box or a dropped file is shown
       in its place until it holds a new recording. */
    char *followed; /* or NULL */
    lc_follower follower;
    bool shows_followed;

    char *report;  /* NULL if it could not be saved */
    char *problem; /* why the report is missing, or the file cannot be read again; or NULL */
} lc_current_profile;

/* Shows that file, and follows it from now on. "-" is standard input. */
bool lc_current_profile_open(lc_current_profile *current, const char *path, lc_error *error);
/* Shows that file once it exists. */
void lc_current_profile_await(lc_current_profile *current, const char *path);
/* Shows the profile of what was typed. With `is_cached`, its folder is one of the cache's, and takes the report too. */
bool lc_current_profile_open_run(lc_current_profile *current, const char *path, const char *typed, bool is_cached,
                                 lc_error *error);
/* Shows a file that was dropped on the page. */
bool lc_current_profile_upload(lc_current_profile *current, const char *name, lc_text contents, lc_error *error);
/* Reads the followed file again if that is due. */
void lc_current_profile_follow(lc_current_profile *current);

static inline bool lc_current_profile_exists(const lc_current_profile *current) {
    return current->bytes.count > 0;
}

/* Changes `*line` to where that line of a source is now on disk. False if the file has gone. A name that is not among
   the profile's sources is never opened, and its line stays. */
bool lc_current_profile_find_line(const lc_current_profile *current, const char *source, uint32_t *line);

/* Whether it is a recording in progress. */
bool lc_current_profile_is_live(const lc_current_profile *current);
/* First brings the report up to date. */
void lc_current_profile_free(lc_current_profile *current);

#endif
