#include "record/outside/births.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "os/clock.h"
#include "os/file.h"

#define LONGEST_BIRTH (100 * LC_MILLISECOND)

/* More than this between two calls means that someone has set the kernel's counter. */
enum { MOST_AT_ONCE = 1 << 15 };

static pid_t read_latest(const lc_births *births) {
    char text[128] = "";
    const char *last = pread(births->fd, text, sizeof text - 1, 0) > 0 ? strrchr(text, ' ') : NULL;
    return last ? (pid_t)strtol(last, NULL, 10) : births->latest;
}

void lc_births_open(lc_births *births, pid_t after) {
    char limit[16];
    lc_read_start(limit, sizeof limit, "/proc/sys/kernel/pid_max");
    *births = (lc_births){.fd = open("/proc/loadavg", O_RDONLY | O_CLOEXEC), .read_at = lc_now()};
    births->limit = (pid_t)strtol(limit, NULL, 10);
    births->latest = after ? after : read_latest(births);
}

static bool identify(lc_birth *birth) {
    char text[512];
    lc_read_start(text, sizeof text, "/proc/%d/status", birth->tid);
    const char *group = strstr(text, "\nTgid:"), *parent = strstr(text, "\nPPid:");
    if (!group || !parent) return false;
    birth->pid = (pid_t)strtol(strchr(group, ':') + 1, NULL, 10);
    birth->parent = (pid_t)strtol(strchr(parent, ':') + 1, NULL, 10);
    return true;
}

void lc_births_find(lc_births *births) {
    pid_t latest = read_latest(births);
    int64_t now = lc_now(), midway = births->read_at + (now - births->read_at) / 2;
    for (pid_t tid = births->latest; tid != latest && births->expected.count < MOST_AT_ONCE;) {
        tid = tid < latest || tid + 1 < births->limit ? tid + 1 : 1;
        LC_PUSH(births->expected, (lc_expected_birth){tid, midway, now});
    }
    births->latest = latest;
    births->read_at = now;

    size_t kept = births->found.count = 0;
    for (size_t i = 0; i < births->expected.count; i++) {
        lc_expected_birth each = births->expected.items[i];
        lc_birth birth = {.tid = each.tid, .at = each.at};
        if (each.retry_at <= now) {
            if (identify(&birth)) LC_PUSH(births->found, birth);
            if (birth.pid || now - each.at > LONGEST_BIRTH) continue;
            each.retry_at = now + (now - each.at);
        }
        births->expected.items[kept++] = each;
    }
    births->expected.count = kept;
}

void lc_births_close(lc_births *births) {
    if (births->fd >= 0) close(births->fd);
    LC_ARRAY_FREE(births->expected);
    LC_ARRAY_FREE(births->found);
}
