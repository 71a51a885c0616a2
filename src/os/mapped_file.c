#include "os/mapped_file.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/strings.h"

/* Takes over the path. A device may be mapped too, and opening one can have effects. */
static int open_regular(char *path, uint64_t inode) {
    struct stat status;
    bool suits = stat(path, &status) == 0 && S_ISREG(status.st_mode) && (!inode || status.st_ino == inode);
    int fd = suits ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    free(path);
    return fd;
}

/* An inode's number is unique only within its file system, so the name must agree too. */
static int open_through_descriptor(pid_t pid, const lc_mapping *mapping) {
    char *folder = lc_format("/proc/%d/fd", pid);
    DIR *descriptors = opendir(folder);
    int fd = -1;
    for (const struct dirent *entry; descriptors && fd < 0 && (entry = readdir(descriptors));) {
        char target[PATH_MAX] = "";
        if (readlinkat(dirfd(descriptors), entry->d_name, target, sizeof target - 1) > 0 &&
            lc_starts_with(target, mapping->path))
            fd = open_regular(lc_format("%s/%s", folder, entry->d_name), mapping->inode);
    }
    if (descriptors) closedir(descriptors);
    free(folder);
    return fd;
}

int lc_open_mapped_file(pid_t pid, const lc_mapping *mapping) {
    if (mapping->path[0] != '/') return -1;
    int fd = mapping->deleted ? -1 : open_regular(lc_format("/proc/%d/root%s", pid, mapping->path), 0);
    if (fd < 0 && !mapping->deleted) fd = open_regular(lc_format("%s", mapping->path), mapping->inode);
    if (fd < 0) fd = open_regular(lc_format("/proc/%d/exe", pid), mapping->inode);
    if (fd < 0)
        fd = open_regular(lc_format("/proc/%d/map_files/%" PRIx64 "-%" PRIx64, pid, mapping->start, mapping->end), 0);
    return fd < 0 ? open_through_descriptor(pid, mapping) : fd;
}
