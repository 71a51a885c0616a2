/* The terminal interface. It takes over the terminal, and gives it back however it ends. */
#ifndef LC_UI_TUI_TUI_H
#define LC_UI_TUI_TUI_H

#include "format/lint.h"
#include "query/query.h"

typedef struct {
    const char *path;     /* read again whenever it changes; "-" is standard input */
    const char *old_path; /* of a run to compare it with, or NULL */
    const lc_query *query;
    bool recent_only;    /* start by showing only the last few seconds of a recording in progress */
    const lc_lint *lint; /* or NULL */
} lc_tui_options;

bool lc_tui_can_run(lc_error *error);

/* Returns when the user quits. It fails only before it has drawn anything. */
bool lc_run_tui(const lc_tui_options *options, lc_error *error);

#endif
