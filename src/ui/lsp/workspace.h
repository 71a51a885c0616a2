/* The folders that the editor has open, and which of their files a profile's paths stand for. Those may be another
   machine's, or another checkout's. Every path that is returned is the caller's to free. */
#ifndef LC_UI_LSP_WORKSPACE_H
#define LC_UI_LSP_WORKSPACE_H

#include "ui/lsp/document.h"
#include "view/source/annotations.h"

/* Real paths, which it owns. */
typedef LC_ARRAY(char *) lc_workspace;

/* One that does not exist is left out. */
void lc_workspace_add(lc_workspace *workspace, const char *folder);
void lc_workspace_free(lc_workspace *workspace);

/* The path itself if it is in the workspace; else the file there with the longest ending of it; else NULL. */
char *lc_workspace_find(const lc_workspace *workspace, const char *path);

/* Gives the document the file of the profile that it is, if there is one. `recorded_at` is in ns since 1970. */
void lc_workspace_match(const lc_workspace *workspace, const lc_annotations *annotations, int64_t recorded_at,
                        lc_document *document);

/* NULL unless it is a `file:` URI. */
char *lc_path_of_uri(const char *uri);
char *lc_uri_of_path(const char *path);

#endif
