#include "record/outside/waits/new_threads.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "os/clock.h"
#include "os/file.h"

#define LONGEST_BIRTH (100 * LC_MILLISECOND)

/* More than this between two calls means that someone has set the kernel's counter. */
enum { MOST_AT_ONCE = 1 << 15 };

static pid_t read_latest(const lc_new_threads *new_threads) {
    char text[128] = "";
    const char *last = pread(new_threads->fd, text, sizeof text - 1, 0) > 0 ? strrchr(text, ' ') : NULL;
    return last ? (pid_t)strtol(last, NULL, 10) : new_threads->latest;
}

void lc_new_threads_open(lc_new_threads *new_threads, pid_t after) {
    char limit[16];
    lc_read_start(limit, sizeof limit, "/proc/sys/kernel/pid_max");
    *new_threads = (lc_new_threads){.fd = open("/proc/loadavg", O_RDONLY | O_CLOEXEC), .read_at = lc_now()};
    new_threads->limit = (pid_t)strtol(limit, NULL, 10);
    new_threads->latest = after ? after : read_latest(new_threads);
}

static bool identify(lc_new_thread *new_thread) {
    char text[512];
    lc_read_start(text, sizeof text, "/proc/%d/status", new_thread->tid);
    const char *group = strstr(text, "\nTgid:"), *parent = strstr(text, "\nPPid:");
    if (!group || !parent) return false;
    new_thread->pid = (pid_t)strtol(strchr(group, ':') + 1, NULL, 10);
    new_thread->parent = (pid_t)strtol(strchr(parent, ':') + 1, NULL, 10);
    return true;
}

void lc_new_threads_find(lc_new_threads *new_threads) {
    pid_t latest = read_latest(new_threads);
    int64_t now = lc_now(), midway = new_threads->read_at + (now - new_threads->read_at) / 2;
    for (pid_t tid = new_threads->latest; tid != latest && new_threads->expected.count < MOST_AT_ONCE;) {
        tid = tid < latest || tid + 1 < new_threads->limit ? tid + 1 : 1;
        LC_PUSH(new_threads->expected, (lc_expected_thread){tid, midway, now});
    }
    new_threads->latest = latest;
    new_threads->read_at = now;

    size_t kept = new_threads->found.count = 0;
    for (size_t i = 0; i < new_threads->expected.count; i++) {
        lc_expected_thread each = new_threads->expected.items[i];
        lc_new_thread new_thread = {.tid = each.tid, .at = each.at};
        if (each.retry_at <= now) {
            if (identify(&new_thread)) LC_PUSH(new_threads->found, new_thread);
            if (new_thread.pid || now - each.at > LONGEST_BIRTH) continue;
            each.retry_at = now + (now - each.at);
        }
        new_threads->expected.items[kept++] = each;
    }
    new_threads->expected.count = kept;
}

void lc_new_threads_close(lc_new_threads *new_threads) {
    if (new_threads->fd >= 0) close(new_threads->fd);
    LC_ARRAY_FREE(new_threads->expected);
    LC_ARRAY_FREE(new_threads->found);
}
