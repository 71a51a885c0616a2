#include "ui/lsp/watch.h"

#include <dirent.h>
#include <string.h>

#include "format/settings.h"
#include "os/clock.h"
#include "os/file.h"

/* A file that is written over in place leaves its folder's time as it was. */
#define SEARCH_INTERVAL (400 * LC_MILLISECOND)
enum { PAUSE_PER_SEARCH = 200 };

static void set_file(lc_watched_file *file, const char *path, const struct stat *status) {
    char *copy = path ? lc_format("%s", path) : NULL;
    free(file->path);
    *file = (lc_watched_file){copy, path ? *status : (struct stat){0}};
}

static void search_folder(const char *folder, lc_watched_file *newest) {
    DIR *entries = opendir(folder);
    if (!entries) return;
    for (const struct dirent *entry; (entry = readdir(entries));) {
        if (!lc_ends_with(entry->d_name, ".lcp")) continue;
        char *path = lc_format("%s/%s", folder, entry->d_name);
        struct stat status;
        if (lc_can_follow(path, &status) &&
            (!newest->path || lc_nanoseconds(status.st_mtim) > lc_nanoseconds(newest->status.st_mtim)))
            set_file(newest, path, &status);
        free(path);
    }
    closedir(entries);
}

static void search(lc_watch *watch, const lc_workspace *workspace) {
    uint64_t times = 0;
    struct stat status;
    for (size_t i = 0; i < workspace->count; i++)
        if (stat(workspace->items[i], &status) == 0) times += (uint64_t)lc_nanoseconds(status.st_mtim);
    int64_t start = lc_now();
    bool is_gone = watch->newest.path && !lc_can_follow(watch->newest.path, &status);
    if (times == watch->folder_times && start < watch->next_search && !is_gone) return;
    set_file(&watch->newest, NULL, NULL);
    for (size_t i = 0; i < workspace->count; i++) search_folder(workspace->items[i], &watch->newest);
    watch->folder_times = times;
    watch->next_search = start + LC_MAX(SEARCH_INTERVAL, PAUSE_PER_SEARCH * (lc_now() - start));
}

static bool is_superseded(const lc_watch *watch) {
    const struct stat *newest = &watch->newest.status;
    return !watch->is_fixed && watch->newest.path && lc_file_has_changed(&watch->passed_over, newest) &&
           lc_nanoseconds(newest->st_mtim) >= lc_nanoseconds(watch->passed_over.st_mtim);
}

static bool settings_have_changed(lc_watch *watch) {
    if (lc_now() < watch->next_settings_look) return false;
    watch->next_settings_look = lc_now() + SEARCH_INTERVAL;
    return lc_settings_version(watch->shown) != watch->settings_version;
}

static void show(lc_watch *watch, const char *path) {
    free(watch->shown);
    watch->shown = path ? lc_format("%s", path) : NULL;
    watch->settings_version = lc_settings_version(path);
}

bool lc_watch_check(lc_watch *watch, const lc_workspace *workspace) {
    search(watch, workspace);
    if (lc_file_keeps_growing(&watch->passed_over, &watch->newest.status)) watch->passed_over = watch->newest.status;
    if (is_superseded(watch)) watch->is_chosen = false;
    const char *path = watch->is_chosen ? watch->chosen : watch->newest.path;
    if (!lc_can_follow(path, &(struct stat){0})) path = NULL;
    if (!path && !watch->shown) return false;
    if (path && watch->shown && strcmp(path, watch->shown) == 0 && !lc_follower_is_due(&watch->follower, path) &&
        !settings_have_changed(watch))
        return false;
    show(watch, path);
    return true;
}

void lc_watch_choose(lc_watch *watch, const lc_workspace *workspace, const char *path) {
    watch->next_search = 0;
    search(watch, workspace);
    free(watch->chosen);
    watch->chosen = path ? lc_format("%s", path) : NULL;
    watch->is_chosen = true;
    watch->is_fixed = false;
    watch->passed_over = watch->newest.status;
}

void lc_watch_adopt(lc_watch *watch, const lc_workspace *workspace, const char *path, const lc_follower *follower) {
    lc_watch_choose(watch, workspace, path);
    show(watch, path);
    watch->follower = *follower;
}

void lc_watch_clear_up_to(lc_watch *watch, const lc_workspace *workspace, int64_t time) {
    lc_watch_choose(watch, workspace, NULL);
    watch->is_chosen = lc_nanoseconds(watch->passed_over.st_mtim) <= time;
}

void lc_watch_free(lc_watch *watch) {
    free(watch->shown);
    free(watch->newest.path);
    free(watch->chosen);
}
