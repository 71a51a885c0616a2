#include "ui/serve/cache.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/strings.h"
#include "os/file.h"
#include "os/output.h"
#include "record/output/history.h"

enum { LIFETIME_SECONDS = 24 * 60 * 60 };

#define FOLDER_PATTERN "[0-9][0-9][0-9][0-9]-[01][0-9]-[0-3][0-9]_[0-2][0-9][0-5][0-9][0-6][0-9]_??????"

static const char *const names[LC_CACHE_FILE_COUNT] = {
    [LC_CACHE_REPORT] = "report.html",
    [LC_CACHE_PROFILE] = "profile.lcp",
    [LC_CACHE_LINK] = "open.html",
};

static char *root_path(void) {
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (cache && cache[0] == '/') return lc_format("%s/linecost/reports", cache);
    return home && home[0] == '/' ? lc_format("%s/.cache/linecost/reports", home) : NULL;
}

static bool make_private(char *root, lc_error *error) {
    for (char *slash = root; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        (void)mkdir(root, 0700);
    }
    struct stat status;
    if ((mkdir(root, 0700) != 0 && errno != EEXIST) || stat(root, &status) != 0)
        return lc_fail(error, "cannot make %s: %s", root, strerror(errno));
    if (status.st_uid != geteuid()) return lc_fail(error, "%s belongs to another user", root);
    return !(status.st_mode & 077) || chmod(root, 0700) == 0 ||
           lc_fail(error, "cannot make %s private: %s", root, strerror(errno));
}

static char *make_folder(char *root, lc_error *error) {
    if (!make_private(root, error)) return NULL;
    char date[32];
    (void)strftime(date, sizeof date, "%Y-%m-%d_%H%M%S", localtime_r(&(time_t){time(NULL)}, &(struct tm){0}));
    char *folder = lc_format("%s/%s_XXXXXX", root, date);
    if (mkdtemp(folder)) return folder;
    lc_error_set(error, "cannot write in %s: %s", root, strerror(errno));
    free(folder);
    return NULL;
}

char *lc_cache_new(lc_cache_file file, lc_error *error) {
    char *root = root_path();
    if (!root) lc_error_set(error, "HOME is not set");
    char *folder = root ? make_folder(root, error) : NULL;
    char *path = folder ? lc_format("%s/%s", folder, names[file]) : NULL;
    if (!path) lc_error_set(error, "%s. Set XDG_CACHE_HOME to a folder of yours", error->message);
    free(root);
    free(folder);
    return path;
}

static int folder_length(const char *path) {
    return (int)(lc_base_name(path) - path);
}

char *lc_cache_sibling_path(const char *path, lc_cache_file file) {
    return lc_format("%.*s%s", folder_length(path), path, names[file]);
}

char *lc_cache_code_path(const char *path, const lc_runtime_rules *language) {
    return lc_format("%.*sbox%s", folder_length(path), path, language->extension);
}

bool lc_cache_write_file(const char *path, const void *bytes, size_t length, lc_error *error) {
    lc_output output;
    if (!lc_output_open(&output, path, error)) return false;
    output.readers.scope = LC_READ_BY_OWNER;
    (void)fwrite(bytes, 1, length, output.stream);
    return lc_output_close(&output, error);
}

void lc_cache_discard(const char *path) {
    char *folder = lc_format("%.*s", folder_length(path), path);
    unlink(path);
    rmdir(folder);
    free(folder);
}

static bool has_expired(const struct stat *status) {
    return status->st_mtime < time(NULL) - LIFETIME_SECONDS;
}

static bool is_in_use(const struct stat *folder, const char *const *in_use, size_t count) {
    bool found = false;
    for (size_t i = 0; i < count && !found; i++) {
        if (!in_use[i]) continue;
        char *path = lc_format("%.*s.", folder_length(in_use[i]), in_use[i]);
        struct stat other;
        found = stat(path, &other) == 0 && lc_is_same_file(&other, folder);
        free(path);
    }
    return found;
}

/* A report can be made again from its recording, but a recording cannot. If the history cannot take it, it stays. */
static void move_profile_to_history(const char *root, const char *folder) {
    char *path = lc_format("%s/%s/%s", root, folder, names[LC_CACHE_PROFILE]);
    lc_error ignored;
    (void)lc_history_move_in(path, &ignored);
    free(path);
}

static bool is_expired_file(int folder, const char *name) {
    struct stat status;
    return fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) == 0 && S_ISREG(status.st_mode) && has_expired(&status);
}

static void expire_code(int folder) {
    for (size_t id = 0; id < LC_RUNTIME_COUNT; id++) {
        if (!lc_rules_of[id] || !lc_rules_of[id]->box_script) continue;
        char *name = lc_cache_code_path("", lc_rules_of[id]);
        if (is_expired_file(folder, name)) unlinkat(folder, name, 0);
        free(name);
    }
}

/* No link is followed, and a folder that holds anything else stays. */
static void expire_folder(int root, const char *root_name, const char *name, const char *const *in_use, size_t count) {
    int folder = openat(root, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (folder < 0) return;
    struct stat status;
    if (fstat(folder, &status) == 0 && has_expired(&status) && !is_in_use(&status, in_use, count)) {
        for (size_t i = 0; i < LC_COUNT_OF(names); i++) {
            if (!is_expired_file(folder, names[i])) continue;
            if (i == LC_CACHE_PROFILE)
                move_profile_to_history(root_name, name);
            else
                unlinkat(folder, names[i], 0);
        }
        expire_code(folder);
        unlinkat(root, name, AT_REMOVEDIR);
    }
    close(folder);
}

void lc_cache_expire(const char *const *in_use, size_t count) {
    char *path = root_path();
    DIR *root = path ? opendir(path) : NULL;
    for (const struct dirent *entry; root && (entry = readdir(root));)
        if (fnmatch(FOLDER_PATTERN, entry->d_name, 0) == 0)
            expire_folder(dirfd(root), path, entry->d_name, in_use, count);
    if (root) closedir(root);
    free(path);
}
