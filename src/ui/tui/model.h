/* The data behind every screen: a profile that is read again as its file changes, the query with its undo history,
   and the samples that the query selects. */
#ifndef LC_UI_TUI_MODEL_H
#define LC_UI_TUI_MODEL_H

#include "os/follower.h"
#include "query/groups/group.h"
#include "query/selection_cache.h"
#include "ui/tui/tui.h"
#include "view/diff.h"

typedef struct {
    lc_query query;
    bool recent_only;
} lc_past_query;

typedef struct {
    const char *path;
    const lc_lint *lint;
    lc_follower file;
    lc_profile *profile;

    /* Where two runs are compared. The selection is then a copy of the diff's for the new run. */
    const char *old_path;
    lc_profile *old_profile;
    lc_join *join;
    lc_diff diff;

    lc_query query;
    LC_ARRAY(lc_past_query) history;
    bool recent_only; /* the query's times follow the end of the recording */
    lc_selection_cache cache;
    lc_selection selection;
    lc_summary summary;
    lc_groups lines; /* the selection by line, if it has ranks */
    lc_arena arena;  /* for the texts of queries */
} lc_tui_model;

/* After a failure there is nothing to free. */
bool lc_tui_model_open(lc_tui_model *model, const lc_tui_options *options, lc_error *error);
void lc_tui_model_free(lc_tui_model *model);

/* A recording that has not ended is live while its recorder keeps writing. */
bool lc_tui_model_is_live(const lc_tui_model *model);

/* The functions below replace the selection, so no view of it may be left. */

/* Whether the file has changed, and may be read again now. */
bool lc_tui_model_is_stale(const lc_tui_model *model);
/* On failure it keeps the profile that it has. */
bool lc_tui_model_reload(lc_tui_model *model, lc_error *error);

/* Remembers the query, for the caller to change and then apply. */
lc_query *lc_tui_model_edit(lc_tui_model *model);
/* On failure the query is as it was before the edit. */
bool lc_tui_model_apply(lc_tui_model *model, lc_error *error);
bool lc_tui_model_undo(lc_tui_model *model, lc_error *error);

#endif
