#include "ui/lsp/profile_watcher.h"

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

static void search(lc_profile_watcher *watcher, const lc_workspace *workspace) {
    uint64_t times = 0;
    struct stat status;
    for (size_t i = 0; i < workspace->count; i++)
        if (stat(workspace->items[i], &status) == 0) times += (uint64_t)lc_nanoseconds(status.st_mtim);
    int64_t start = lc_now();
    bool is_gone = watcher->newest.path && !lc_can_follow(watcher->newest.path, &status);
    if (times == watcher->folder_times && start < watcher->next_search && !is_gone) return;
    set_file(&watcher->newest, NULL, NULL);
    for (size_t i = 0; i < workspace->count; i++) search_folder(workspace->items[i], &watcher->newest);
    watcher->folder_times = times;
    watcher->next_search = start + LC_MAX(SEARCH_INTERVAL, PAUSE_PER_SEARCH * (lc_now() - start));
}

static bool is_superseded(const lc_profile_watcher *watcher) {
    const struct stat *newest = &watcher->newest.status;
    return !watcher->is_fixed && watcher->newest.path && lc_file_has_changed(&watcher->passed_over, newest) &&
           lc_nanoseconds(newest->st_mtim) >= lc_nanoseconds(watcher->passed_over.st_mtim);
}

static bool settings_have_changed(lc_profile_watcher *watcher) {
    if (lc_now() < watcher->next_settings_look) return false;
    watcher->next_settings_look = lc_now() + SEARCH_INTERVAL;
    return lc_settings_version(watcher->path) != watcher->settings_version;
}

static void show(lc_profile_watcher *watcher, const char *path) {
    free(watcher->path);
    watcher->path = path ? lc_format("%s", path) : NULL;
    watcher->settings_version = lc_settings_version(path);
}

bool lc_watcher_check(lc_profile_watcher *watcher, const lc_workspace *workspace) {
    search(watcher, workspace);
    if (lc_file_keeps_growing(&watcher->passed_over, &watcher->newest.status))
        watcher->passed_over = watcher->newest.status;
    if (is_superseded(watcher)) watcher->is_chosen = false;
    const char *path = watcher->is_chosen ? watcher->chosen : watcher->newest.path;
    if (!lc_can_follow(path, &(struct stat){0})) path = NULL;
    if (!path && !watcher->path) return false;
    if (path && watcher->path && strcmp(path, watcher->path) == 0 && !lc_follower_is_due(&watcher->follower, path) &&
        !settings_have_changed(watcher))
        return false;
    show(watcher, path);
    return true;
}

void lc_watcher_choose(lc_profile_watcher *watcher, const lc_workspace *workspace, const char *path) {
    watcher->next_search = 0;
    search(watcher, workspace);
    free(watcher->chosen);
    watcher->chosen = path ? lc_format("%s", path) : NULL;
    watcher->is_chosen = true;
    watcher->is_fixed = false;
    watcher->passed_over = watcher->newest.status;
}

void lc_watcher_adopt(lc_profile_watcher *watcher, const lc_workspace *workspace, const char *path,
                      const lc_follower *follower) {
    lc_watcher_choose(watcher, workspace, path);
    show(watcher, path);
    watcher->follower = *follower;
}

void lc_watcher_clear_up_to(lc_profile_watcher *watcher, const lc_workspace *workspace, int64_t time) {
    lc_watcher_choose(watcher, workspace, NULL);
    watcher->is_chosen = lc_nanoseconds(watcher->passed_over.st_mtim) <= time;
}

void lc_watcher_free(lc_profile_watcher *watcher) {
    free(watcher->path);
    free(watcher->newest.path);
    free(watcher->chosen);
}
