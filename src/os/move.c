#include "os/move.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/strings.h"
#include "os/file.h"

#ifndef RENAME_NOREPLACE
#define RENAME_NOREPLACE 1
#endif

enum { MOST_LINKS = 40 };

static char *in_real_folder(const char *path) {
    const char *name = lc_base_name(path);
    char *folder = lc_format("%.*s.", (int)(name - path), path), *real = realpath(folder, NULL);
    char *whole = real ? lc_format("%s/%s", real[1] ? real : "", name) : NULL;
    free(folder);
    free(real);
    return whole;
}

char *lc_resolve_path(const char *path) {
    char *real = in_real_folder(path), target[PATH_MAX];
    for (int links = 0; real && links < MOST_LINKS; links++) {
        ssize_t length = readlink(real, target, sizeof target);
        if (length <= 0) return real;
        int folder_length = *target == '/' ? 0 : (int)(lc_base_name(real) - real);
        char *next = lc_format("%.*s%.*s", folder_length, real, (int)length, target);
        free(real);
        real = in_real_folder(next);
        free(next);
    }
    if (real) errno = ELOOP;
    free(real);
    return NULL;
}

void lc_make_parent_folders(const char *path, mode_t mode) {
    char *folder = lc_format("%s", path);
    for (char *slash = folder; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        (void)mkdir(folder, mode);
    }
    free(folder);
}

/* NFS and Lustre refuse the flag, and have links. A few file systems have neither. */
bool lc_rename_new(const char *from, const char *to) {
    if (syscall(SYS_renameat2, AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE) == 0) return true;
    if (errno == EEXIST) return false;
    if (link(from, to) == 0) {
        unlink(from);
        return true;
    }
    struct stat status;
    if (lstat(to, &status) != 0) return rename(from, to) == 0;
    errno = EEXIST;
    return false;
}

bool lc_copy_contents(int from, int to) {
    char bytes[1 << 16];
    lc_error ignored; /* errno has the cause */
    for (off_t at = 0;;) {
        ssize_t got = pread(from, bytes, sizeof bytes, at);
        if (got <= 0) return got == 0;
        if (!lc_write_all(to, "", bytes, (size_t)got, &ignored)) return false;
        at += got;
    }
}
