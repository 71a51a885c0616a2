/* The profile that the page shows, the file that it follows, and its report in the cache. A failure changes none. */
#ifndef LC_UI_SERVE_SHOWN_H
#define LC_UI_SERVE_SHOWN_H

#include <sys/stat.h>

#include "base/buffer.h"
#include "format/lint.h"
#include "query/query.h"

typedef struct {
    const char *path; /* "-" is standard input */
    const char *name; /* what the page calls it */
    bool is_typed;    /* the name is what was typed, which says more than the command that ran it */
    bool is_cached;   /* its folder is one of the cache's, and takes the report too */
} lc_origin;

/* It owns all that it points to, but the query and the lint. */
typedef struct {
    const lc_query *query;
    const lc_lint *lint;
    lc_buffer bytes; /* as the page reads it; empty until there is a profile */
    int64_t started_at;
    bool is_complete;
    unsigned serial;  /* grows with each other recording */
    unsigned version; /* grows with each reading */
    char *name;

    char *path; /* read again when it changes; or NULL */
    struct stat file;
    int64_t changed_at, next_reading;

    char *report;  /* NULL if it could not be saved */
    bool is_saved; /* the report has all of the profile */
    char *trouble; /* why the report is missing, or the file cannot be read again; or NULL */
} lc_shown;

bool lc_shown_open(lc_shown *shown, lc_origin origin, lc_error *error);
bool lc_shown_take(lc_shown *shown, const char *name, lc_text contents, lc_error *error);
/* Shows that file once it exists. */
void lc_shown_await(lc_shown *shown, const char *path);
/* Reads the file again if it has changed, but seldom enough to leave the processor to the program. */
void lc_shown_follow(lc_shown *shown);

static inline bool lc_shown_exists(const lc_shown *shown) {
    return shown->bytes.count > 0;
}

/* Whether it is a recording in progress. */
bool lc_shown_is_live(const lc_shown *shown);
/* First brings the report up to date. */
void lc_shown_free(lc_shown *shown);

#endif
