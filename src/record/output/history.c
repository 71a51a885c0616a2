#include "record/output/history.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <pwd.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "os/clock.h"
#include "os/move.h"
#include "os/output.h"

/* The time in UTC at which it came here, so that names sort by age. No other file in the folder is touched. */
#define NAME_PATTERN "[0-9][0-9][0-9][0-9]-[01][0-9]-[0-3][0-9]_??????.?????????.lcp"

/* Under sudo, HOME may still be the other user's. */
static const char *own_home(void) {
    const char *home = getenv("HOME");
    struct stat status;
    if (home && home[0] == '/' && stat(home, &status) == 0 && status.st_uid == geteuid()) return home;
    const struct passwd *user = getpwuid(geteuid());
    return user && user->pw_dir[0] == '/' ? user->pw_dir : NULL;
}

static char *folder_path(void) {
    const char *state = getenv("XDG_STATE_HOME");
    if (state && state[0] == '/') return lc_format("%s/linecost/history", state);
    const char *home = own_home();
    return home ? lc_format("%s/.local/state/linecost/history", home) : NULL;
}

static int is_entry(const struct dirent *entry) {
    return fnmatch(NAME_PATTERN, entry->d_name, 0) == 0;
}

lc_history lc_history_list(void) {
    lc_history history = {0};
    char *folder = folder_path();
    struct dirent **entries = NULL;
    for (int left = folder ? scandir(folder, &entries, is_entry, alphasort) : 0; left-- > 0; free(entries[left]))
        LC_PUSH(history, lc_format("%s/%s", folder, entries[left]->d_name));
    free(entries);
    free(folder);
    return history;
}

void lc_history_free(lc_history *history) {
    for (size_t i = 0; i < history->count; i++) free(history->items[i]);
    LC_ARRAY_FREE(*history);
}

/* The clock may have been set back, so the newest is not always the first. */
static void delete_oldest(const char *newest) {
    lc_history history = lc_history_list();
    struct stat status;
    int64_t count = 1, bytes = stat(newest, &status) == 0 ? status.st_size : 0;
    for (size_t i = 0; i < history.count; i++) {
        if (strcmp(history.items[i], newest) == 0 || stat(history.items[i], &status) != 0) continue;
        bytes += status.st_size;
        if (++count > LC_HISTORY_COUNT || bytes > LC_HISTORY_BYTES) unlink(history.items[i]);
    }
    lc_history_free(&history);
}

static bool make_private(const char *folder, lc_error *error) {
    lc_make_parent_folders(folder, S_IRWXU);
    struct stat status;
    if ((mkdir(folder, S_IRWXU) != 0 && errno != EEXIST) || stat(folder, &status) != 0)
        return lc_fail(error, "cannot make %s: %s", folder, strerror(errno));
    if (status.st_uid != geteuid()) return lc_fail(error, "%s belongs to another user", folder);
    return chmod(folder, S_IRWXU) == 0 || lc_fail(error, "cannot make %s private: %s", folder, strerror(errno));
}

static char *new_entry(lc_error *error) {
    char *folder = folder_path(), date[32];
    if (!folder) lc_error_set(error, "there is no home folder");
    int64_t now = lc_clock_read(CLOCK_REALTIME);
    (void)strftime(date, sizeof date, "%Y-%m-%d_%H%M%S", gmtime_r(&(time_t){now / LC_SECOND}, &(struct tm){0}));
    bool is_ready = folder && make_private(folder, error);
    char *path = is_ready ? lc_format("%s/%s.%09d.lcp", folder, date, (int)(now % LC_SECOND)) : NULL;
    free(folder);
    return path;
}

static bool copy_to(const char *path, int fd, lc_error *error) {
    lc_output output;
    if (!lc_output_open(&output, path, error)) return false;
    output.readers.scope = LC_READ_BY_OWNER;
    if (lc_copy_contents(fd, fileno(output.stream))) return lc_output_close(&output, error);
    lc_error_set(error, "cannot write %s: %s", path, strerror(errno));
    lc_output_abandon(&output);
    return false;
}

char *lc_history_copy_in(int fd, lc_error *error) {
    char *path = new_entry(error);
    if (path && copy_to(path, fd, error)) {
        delete_oldest(path);
        return path;
    }
    free(path);
    return NULL;
}

static bool move_across_file_systems(const char *path, const char *entry, lc_error *error) {
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) return lc_fail(error, "cannot read %s: %s", path, strerror(errno));
    bool copied = copy_to(entry, fd, error);
    close(fd);
    if (copied) unlink(path);
    return copied;
}

bool lc_history_move_in(const char *path, lc_error *error) {
    char *entry = new_entry(error);
    bool moved = entry && (lc_rename_new(path, entry) || move_across_file_systems(path, entry, error));
    if (moved) (void)chmod(entry, S_IRUSR | S_IWUSR);
    if (moved) delete_oldest(entry);
    free(entry);
    return moved;
}
