/* Which profile to show, and when to read it again. It looks at times and sizes, because a job on another machine
   that writes to a shared disk raises no inotify event. A zeroed watch follows the workspace; it owns its paths. */
#ifndef LC_UI_LSP_WATCH_H
#define LC_UI_LSP_WATCH_H

#include <sys/stat.h>

#include "ui/lsp/workspace.h"

typedef struct {
    char *path; /* or NULL, for no file */
    struct stat status;
} lc_watched_file;

typedef struct {
    lc_watched_file shown;
    int64_t next_reading;      /* before this, the shown file's growth is no change */
    uint64_t settings_version; /* of the project's settings, when it was read */
    int64_t next_settings_look;

    lc_watched_file newest; /* of the workspace */
    uint64_t folder_times;
    int64_t next_search;

    bool is_chosen; /* by the user, which holds until there is a newer file than `passed_over` */
    bool is_fixed;  /* or for good */
    char *chosen;   /* or NULL, for nothing */
    struct stat passed_over;
} lc_watch;

/* Whether it is a plain file. An empty one is about to be written, and does not count. `path` may be NULL. */
bool lc_can_watch(const char *path, struct stat *status);

/* True if `shown` is now another file, or none, or has changed. */
bool lc_watch_check(lc_watch *watch, const lc_workspace *workspace);
/* NULL chooses nothing. */
void lc_watch_choose(lc_watch *watch, const lc_workspace *workspace, const char *path);
void lc_watch_free(lc_watch *watch);

#endif
