#include "symbol/jit/files.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "os/clock.h"
#include "os/file.h"

/* The times of files and of processes are both coarse. */
#define CLOCK_SLACK (100 * LC_MILLISECOND)

enum { START_TIME_FIELD = 22 };

static void read_start_time(lc_jit_owner *owner) {
    char text[1024];
    const char *at = lc_read_start(text, sizeof text, "/proc/%d/stat", owner->pid) > 0 ? strrchr(text, ')') : NULL;
    for (int field = 2; at && field < START_TIME_FIELD; field++) at = strchr(at + 1, ' ');
    if (!at) return;
    int64_t since_boot = strtoll(at, NULL, 10) * (LC_SECOND / sysconf(_SC_CLK_TCK));
    owner->started_at = lc_clock_read(CLOCK_REALTIME) - (lc_clock_read(CLOCK_BOOTTIME) - since_boot);
}

/* The last on its line is the user that owns new files, and the pid in the innermost namespace. */
static long last_number(const char *status, const char *key, long otherwise) {
    const char *line = strstr(status, key);
    const char *tab = line ? memrchr(line, '\t', strcspn(line + 1, "\n") + 1) : NULL;
    return tab ? strtol(tab, NULL, 10) : otherwise;
}

lc_jit_owner lc_jit_owner_of(pid_t pid, int64_t seen_at) {
    char status[4096];
    if (lc_read_start(status, sizeof status, "/proc/%d/status", pid) < 0) status[0] = '\0';
    lc_jit_owner owner = {.pid = pid,
                          .own_pid = (pid_t)last_number(status, "\nNSpid:", pid),
                          .user = (uid_t)last_number(status, "\nUid:", geteuid()),
                          .started_at = seen_at};
    read_start_time(&owner);
    return owner;
}

static int open_trusted(const lc_jit_owner *owner, const char *path, lc_profile *profile) {
    static const int flags = O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW;
    char *as_it_sees = lc_format("/proc/%d/%s/%s", owner->pid, path[0] == '/' ? "root" : "cwd", path);
    int fd = open(as_it_sees, flags);
    free(as_it_sees);
    if (fd < 0 && owner->own_pid == owner->pid) fd = open(path, flags);
    if (fd < 0) return -1;
    struct stat status;
    bool fresh = fstat(fd, &status) == 0 && S_ISREG(status.st_mode) &&
                 lc_nanoseconds(status.st_mtim) >= owner->started_at - CLOCK_SLACK;
    if (fresh && status.st_uid == owner->user) return fd;
    if (fresh)
        lc_profile_add_note(profile, "%s is not used, because it belongs to another user than its process.", path);
    close(fd);
    return -1;
}

int lc_open_perf_map(const lc_jit_owner *owner, lc_profile *profile) {
    char path[64];
    (void)snprintf(path, sizeof path, "/tmp/perf-%d.map", owner->own_pid);
    return open_trusted(owner, path, profile);
}

/* A JIT maps the file to say where it is. Once the process has gone, the working folder is the likely place. */
int lc_open_jitdump(const lc_jit_owner *owner, const lc_maps *maps, lc_profile *profile) {
    char name[64];
    (void)snprintf(name, sizeof name, "jit-%d.dump", owner->own_pid);
    for (size_t i = 0; i < maps->mappings.count; i++) {
        const char *path = maps->mappings.items[i].path;
        if (strcmp(lc_base_name(path), name) == 0) return open_trusted(owner, path, profile);
    }
    return open_trusted(owner, name, profile);
}
