/* Which profile to show. A zeroed watch follows the workspace; it owns its paths. */
#ifndef LC_UI_LSP_WATCH_H
#define LC_UI_LSP_WATCH_H

#include "os/follower.h"
#include "ui/lsp/workspace.h"

typedef struct {
    char *path; /* or NULL, for no file */
    struct stat status;
} lc_watched_file;

typedef struct {
    char *shown; /* or NULL */
    lc_follower follower;
    uint64_t settings_version; /* of the project's settings, when it was read */
    int64_t next_settings_look;

    lc_watched_file newest; /* of the workspace */
    uint64_t folder_times;
    int64_t next_search;

    bool is_chosen; /* by the user, which holds until there is a later recording than `passed_over` */
    bool is_fixed;  /* or for good */
    char *chosen;   /* or NULL, for nothing */
    struct stat passed_over;
} lc_watch;

/* True if `shown` is now another file, or none, or has changed. */
bool lc_watch_check(lc_watch *watch, const lc_workspace *workspace);
/* NULL chooses nothing. */
void lc_watch_choose(lc_watch *watch, const lc_workspace *workspace, const char *path);
/* Chooses that file, which the caller has just read. */
void lc_watch_adopt(lc_watch *watch, const lc_workspace *workspace, const char *path, const lc_follower *follower);
/* Chooses nothing, unless the workspace has a profile that was written after that time, in ns since 1970. */
void lc_watch_clear_up_to(lc_watch *watch, const lc_workspace *workspace, int64_t time);
void lc_watch_free(lc_watch *watch);

#endif
