/* The browser's page, as one file with its script, its engine and its profiles. docs/browser.md describes it. */
#ifndef LC_UI_HTML_PAGE_H
#define LC_UI_HTML_PAGE_H

#include <stdio.h>

#include "base/buffer.h"
#include "base/error.h"
#include "model/profile.h"
#include "query/query.h"

typedef enum {
    LC_PAGE_REPORT, /* holds its profiles, and may reach nothing */
    LC_PAGE_VIEWER, /* opens a file, or fetches the one that ?url= names */
    LC_PAGE_SERVED, /* may reach its own server */
} lc_page_mode;

/* It borrows all that it points to. */
typedef struct {
    lc_page_mode mode;
    const lc_query *query;          /* the first state, or NULL */
    const lc_buffer *profile, *old; /* from lc_page_encode, or NULL */
    const lc_buffer *moved;         /* from lc_page_find_moved_lines, or NULL */
} lc_page;

/* Fails, saying what to install, if this executable was built without the page. */
bool lc_page_is_built(lc_error *error);

/* Adds the profile to `bytes` as a .lcp file in gzip, which browsers undo many times faster than a script undoes zstd.
 */
bool lc_page_encode(const lc_profile *profile, lc_buffer *bytes, lc_error *error);

/* Lists where the lines are now, of each stored source that has been edited on disk, so that the page opens an editor
   there. It adds only paths and numbers. */
void lc_page_find_moved_lines(const lc_profile *profile, lc_buffer *moved);

/* The caller checks the stream for errors. */
void lc_page_write(FILE *stream, const lc_page *page);

#endif
