/* The language server. See docs/editors.md. */
#ifndef LC_UI_LSP_SERVER_H
#define LC_UI_LSP_SERVER_H

#include <stdio.h>

#include "format/lint.h"
#include "query/query.h"

/* All stay the caller's. */
typedef struct {
    int input;
    FILE *output;
    const char *path; /* of the profile to follow, or NULL for the workspace's newest */
    const lc_query *query;
    const lc_lint *lint;
} lc_lsp_options;

/* Serves until the client says `exit`, or goes. As the protocol has it, that is a failure unless `shutdown` came
   first. */
bool lc_lsp_serve(const lc_lsp_options *options);

#endif
