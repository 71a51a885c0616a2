#include "os/tasks.h"

#include <dirent.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "os/file.h"

enum { LARGEST_LIST = 1 << 24, LARGEST_STATUS = 16 << 10 };

void lc_list_threads(pid_t pid, lc_ids *ids) {
    char path[64];
    (void)snprintf(path, sizeof path, "/proc/%d/task", pid);
    ids->count = 0;
    DIR *folder = opendir(path);
    if (!folder) return;
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (entry->d_name[0] != '.') LC_PUSH(*ids, (pid_t)strtol(entry->d_name, NULL, 10));
    closedir(folder);
}

void lc_list_children(pid_t pid, lc_ids *ids) {
    lc_list_threads(pid, ids);
    lc_buffer text = {0};
    for (size_t i = 0; i < ids->count; i++) {
        char path[64];
        lc_error error;
        (void)snprintf(path, sizeof path, "/proc/%d/task/%d/children", pid, ids->items[i]);
        lc_read_file(path, LARGEST_LIST, &text, &error);
    }
    ids->count = 0;
    char *at = lc_buffer_text(&text);
    for (long child; (child = strtol(at, &at, 10)) > 0;) LC_PUSH(*ids, (pid_t)child);
    LC_ARRAY_FREE(text);
}

size_t lc_read_task_file(pid_t pid, pid_t tid, const char *name, char *text, size_t size) {
    ssize_t length = lc_read_start(text, size, "/proc/%d/task/%d/%s", pid, tid, name);
    return length > 0 ? (size_t)length : 0;
}

lc_schedule lc_parse_schedule(const char *text) {
    char *at;
    lc_schedule schedule = {.cpu_time = strtoll(text, &at, 10)};
    schedule.queued = strtoll(at, &at, 10);
    schedule.turns = strtoull(at, &at, 10);
    return schedule;
}

bool lc_read_schedule(pid_t pid, pid_t tid, lc_schedule *schedule) {
    char text[80];
    if (!lc_read_task_file(pid, tid, "schedstat", text, sizeof text)) return false;
    *schedule = lc_parse_schedule(text);
    return true;
}

static const char *value_of(const char *text, const char *label) {
    const char *at = strstr(text, label);
    return at ? at + strlen(label) : "";
}

bool lc_read_task_status(pid_t pid, pid_t tid, lc_task_status *status) {
    char text[LARGEST_STATUS];
    if (!lc_read_task_file(pid, tid, "status", text, sizeof text)) return false;
    *status = (lc_task_status){.state = *value_of(text, "\nState:\t"),
                               .process = (pid_t)strtol(value_of(text, "\nTgid:"), NULL, 10),
                               .tracer = (pid_t)strtol(value_of(text, "\nTracerPid:"), NULL, 10),
                               .sleeps = strtoull(value_of(text, "\nvoluntary_ctxt_switches:"), NULL, 10),
                               .preemptions = strtoull(value_of(text, "\nnonvoluntary_ctxt_switches:"), NULL, 10),
                               .blocked = strtoull(value_of(text, "\nSigBlk:"), NULL, 16),
                               .caught = strtoull(value_of(text, "\nSigCgt:"), NULL, 16)};
    return true;
}

void lc_ask_for_prompt_wakeups(void) {
    enum { SHORTEST_SLICE = 100000 }; /* ns */
    /* The kernel's `struct sched_attr`, whose header clashes with the C library's. */
    struct {
        uint32_t size, policy;
        uint64_t flags;
        int32_t nice;
        uint32_t priority;
        uint64_t runtime, deadline, period;
    } attributes;
    prctl(PR_SET_TIMERSLACK, 1L);
    if (syscall(SYS_sched_getattr, 0, &attributes, sizeof attributes, 0) != 0 || attributes.policy != SCHED_OTHER)
        return;
    attributes.runtime = SHORTEST_SLICE;
    syscall(SYS_sched_setattr, 0, &attributes, 0);
}

void lc_leave_processor(void) {
    static _Thread_local cpu_set_t allowed;
    int here = sched_getcpu();
    if (here < 0 || (!CPU_COUNT(&allowed) && sched_getaffinity(0, sizeof allowed, &allowed) != 0)) return;
    cpu_set_t others = allowed;
    CPU_CLR(here, &others);
    (void)sched_setaffinity(0, sizeof others, &others); /* which refuses an empty set */
}
