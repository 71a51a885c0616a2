#include "os/process.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "os/file.h"

enum { LARGEST_STAT = 4096, FIELDS_FROM_STATE_TO_THREADS = 17 };

static char read_stat(pid_t id, long *thread_count) {
    char path[64], state = 0;
    (void)snprintf(path, sizeof path, "/proc/%d/task/%d/stat", id, id);
    lc_buffer text = {0};
    lc_error error;
    /* The name comes before the state, in parentheses, and may hold anything. */
    const char *at = lc_read_file(path, LARGEST_STAT, &text, &error) ? strrchr(lc_buffer_text(&text), ')') : NULL;
    if (at && at[1]) state = at[2];
    for (int field = 0; at && field <= FIELDS_FROM_STATE_TO_THREADS; field++) at = strchr(at + 1, ' ');
    *thread_count = at ? strtol(at, NULL, 10) : 0;
    LC_ARRAY_FREE(text);
    return state;
}

char lc_thread_state(pid_t tid) {
    long thread_count;
    return read_stat(tid, &thread_count);
}

bool lc_process_lives(pid_t pid) {
    long thread_count;
    char state = read_stat(pid, &thread_count);
    return state && (!strchr("ZX", state) || thread_count > 1);
}

pid_t lc_parent_process(pid_t pid) {
    char text[LARGEST_STAT];
    const char *at = lc_read_start(text, sizeof text, "/proc/%d/status", pid) > 0 ? strstr(text, "\nPPid:") : NULL;
    return at ? (pid_t)strtol(at + strlen("\nPPid:"), NULL, 10) : 0;
}

char *lc_find_executable(const char *name) {
    if (strchr(name, '/')) return lc_format("%s", name);
    const char *folders = getenv("PATH");
    for (const char *at = folders ? folders : "/bin:/usr/bin";; at++) {
        int length = (int)strcspn(at, ":");
        char *path = lc_format("%.*s%s%s", length, at, length ? "/" : "", name);
        struct stat status;
        if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0) return path;
        free(path);
        at += length;
        if (!*at) return NULL;
    }
}

void lc_reserve_standard_streams(void) {
    int fd;
    do fd = open("/dev/null", O_RDWR | O_CLOEXEC);
    while (fd >= 0 && fd <= STDERR_FILENO);
    if (fd >= 0) close(fd);
}

static void close_descriptors(int first, bool only_inherited) {
    DIR *open_now = opendir("/proc/self/fd");
    if (!open_now) return;
    for (const struct dirent *entry; (entry = readdir(open_now));) {
        int fd = (int)strtol(entry->d_name, NULL, 10);
        if (entry->d_name[0] == '.' || fd < first || fd == dirfd(open_now)) continue;
        if (!only_inherited || (fd != STDERR_FILENO && !(fcntl(fd, F_GETFD) & FD_CLOEXEC))) close(fd);
    }
    closedir(open_now);
}

void lc_close_descriptors_from(int first) {
    close_descriptors(first, false);
}

void lc_close_inherited_descriptors(void) {
    close_descriptors(STDIN_FILENO, true);
    lc_reserve_standard_streams();
}

void lc_raise_descriptor_limit(void) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
}
