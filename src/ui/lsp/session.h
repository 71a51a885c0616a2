/* All that the language server knows: the workspace, its open documents, and the profile that is shown. It owns all
   that it points to, but the lint, the query's texts and the stream. */
#ifndef LC_UI_LSP_SESSION_H
#define LC_UI_LSP_SESSION_H

#include "format/lint.h"
#include "ui/lsp/outbox.h"
#include "ui/lsp/watch.h"
#include "view/side_metrics.h"

/* A query that the client gave. It owns its texts. */
typedef struct {
    lc_query query;
    lc_arena texts;
} lc_client_query;

void lc_client_query_free(lc_client_query *given);

typedef struct {
    lc_outbox outbox;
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
    lc_watch watch;
    lc_profile *profile; /* or NULL; then there are no annotations */
    bool has_times;      /* the profile was read with every sample, as a query by time needs */
    char *trouble;       /* why the watched file cannot be shown, or NULL */
    lc_selection selection;
    lc_annotations annotations;
    LC_ARRAY(lc_side_metric) other_metrics; /* empty until they are needed */
    size_t next_hottest;                    /* a row of the annotations' lines */
} lc_session;

/* Reads the watched file if it has changed, and tells the client. True if it had. */
bool lc_session_follow(lc_session *session);
/* Shows that file, through the query if there is one, which is then left empty. A failure changes nothing. */
bool lc_session_open(lc_session *session, const char *path, lc_client_query *given, lc_error *error);
/* The profile must have that metric. If the query does not suit it, the last one stays. */
bool lc_session_set_metric(lc_session *session, const char *name, lc_error *error);
/* Tells the client what is shown, and to ask again. */
void lc_session_announce(lc_session *session);
void lc_session_free(lc_session *session);

/* NULL unless it is open. `uri` may be NULL. The pointer holds until a document is opened or closed. */
lc_document *lc_session_document(lc_session *session, const char *uri);
void lc_session_match(const lc_session *session, lc_document *document);

/* The lines with a cost that a document still has. A walk starts zeroed, but for its document, which may be NULL. */
typedef struct {
    lc_document *document;
    size_t next;
    const lc_annotated_line *line;
    lc_spot spot;
} lc_line_walk;

bool lc_session_next_line(const lc_session *session, lc_line_walk *walk);
/* False if that line of the editor's has no cost. */
bool lc_session_walk_to(const lc_session *session, lc_line_walk *walk, size_t line);

#endif
