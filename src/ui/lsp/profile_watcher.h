/* Decides which profile the language server shows, and notices when its file changes. That is the workspace's newest
   .lcp file, unless the user has chosen another. A zeroed watcher follows the workspace. It owns its paths. */
#ifndef LC_UI_LSP_PROFILE_WATCHER_H
#define LC_UI_LSP_PROFILE_WATCHER_H

#include "os/follower.h"
#include "ui/lsp/workspace.h"

typedef struct {
    char *path; /* or NULL, for no file */
    struct stat status;
} lc_watched_file;

typedef struct {
    char *path; /* or NULL */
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
} lc_profile_watcher;

/* True if `path` is now another file, or none, or has changed. */
bool lc_watcher_check(lc_profile_watcher *watcher, const lc_workspace *workspace);
/* NULL chooses nothing. */
void lc_watcher_choose(lc_profile_watcher *watcher, const lc_workspace *workspace, const char *path);
/* Chooses that file, which the caller has just read. */
void lc_watcher_adopt(lc_profile_watcher *watcher, const lc_workspace *workspace, const char *path,
                      const lc_follower *follower);
/* Chooses nothing, unless the workspace has a profile that was written after that time, in ns since 1970. */
void lc_watcher_clear_up_to(lc_profile_watcher *watcher, const lc_workspace *workspace, int64_t time);
void lc_watcher_free(lc_profile_watcher *watcher);

#endif
