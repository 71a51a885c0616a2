/* The page on a local port, with a box that records commands and Julia code. See docs/serve.md.
   The process must have no other threads. */
#ifndef LC_UI_SERVE_SERVE_H
#define LC_UI_SERVE_SERVE_H

#include <stdint.h>

#include "format/lint.h"
#include "query/query.h"
#include "ui/serve/checkbox.h"

typedef struct {
    const char *path; /* or NULL */
    bool may_be_missing;
    const lc_query *query; /* the page's first state */
    const lc_lint *lint;   /* added to every profile that is shown */
    const lc_extra *extras;
    uint16_t port; /* 0 for any that is free */
    bool opens_browser;
    bool has_session; /* the parent is Julia, on standard input and output */
    void (*say)(const char *format, ...) LC_PRINTF(1, 2);
} lc_serve_options;

/* Prints the URL on standard output, and returns on SIGINT, SIGTERM or SIGHUP, or when the session has gone.
   It fails only before it has printed. */
bool lc_serve(const lc_serve_options *options, lc_error *error);

#endif
