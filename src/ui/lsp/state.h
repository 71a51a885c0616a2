/* The language server's state: the workspace, its open documents, and the profile that is shown. It owns all that
   it points to, except the lint, the command line's query and the output stream. */
#ifndef LC_UI_LSP_STATE_H
#define LC_UI_LSP_STATE_H

#include "format/lint.h"
#include "query/causes/chores.h"
#include "ui/lsp/profile_watcher.h"
#include "ui/lsp/rpc_writer.h"
#include "view/side_metrics.h"

/* A query that the client gave. It owns its texts. */
typedef struct {
    lc_query query;
    lc_arena texts;
} lc_client_query;

void lc_client_query_free(lc_client_query *given);

typedef struct {
    lc_rpc_writer writer;
    struct {
        bool refreshes_hints, refreshes_lenses, shows_documents, reads_markdown;
    } client;
    bool gives_hints;
    lc_workspace workspace;
    LC_ARRAY(lc_document) documents;

    const lc_query *usual_query; /* the command line's */
    lc_client_query given;       /* came with the profile that the client opened, and goes with it */
    lc_query query;              /* borrows from one of those two */
    char *metric;                /* the one last asked for, which holds for each profile that has it; or NULL */
    const lc_lint *lint;
    lc_profile_watcher watcher;
    lc_profile *profile; /* or NULL; then there are no annotations */
    bool has_times;      /* the profile was read with every sample, as a query by time needs */
    char *problem;       /* why the watched file cannot be shown, or NULL */
    lc_selection selection;
    lc_annotations annotations;
    LC_ARRAY(lc_side_metric) other_metrics; /* empty until they are needed */
    lc_chores chores;                       /* likewise */
    bool has_chores;
    size_t next_hottest; /* a row of the annotations' lines */
} lc_lsp_state;

/* Reads the watched file if it has changed, and tells the client. True if it had. */
bool lc_lsp_follow(lc_lsp_state *state);
/* Shows that file, through the query if there is one, which is then left empty. A failure changes nothing. */
bool lc_lsp_open_profile(lc_lsp_state *state, const char *path, lc_client_query *given, lc_error *error);
/* The profile must have that metric. If the query does not suit it, the last one stays. */
bool lc_lsp_set_metric(lc_lsp_state *state, const char *name, lc_error *error);
/* Tells the client what is shown, and to ask again. */
void lc_lsp_notify_change(lc_lsp_state *state);
void lc_lsp_state_free(lc_lsp_state *state);

/* NULL unless it is open. `uri` may be NULL. The pointer holds until a document is opened or closed. */
lc_document *lc_lsp_document(lc_lsp_state *state, const char *uri);
void lc_lsp_match_document(const lc_lsp_state *state, lc_document *document);

/* The lines with a cost that a document still has. An iterator starts zeroed, except for its document, which may be
 * NULL. */
typedef struct {
    lc_document *document;
    size_t next;
    const lc_annotated_line *line;
    lc_line_position position;
} lc_line_iterator;

bool lc_lsp_next_line(const lc_lsp_state *state, lc_line_iterator *iterator);
/* False if that line of the editor's has no cost. */
bool lc_lsp_seek_line(const lc_lsp_state *state, lc_line_iterator *iterator, size_t line);

#endif
