#include "record/outside/waits/waits.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/hash.h"
#include "os/clock.h"
#include "os/file.h"
#include "os/process.h"
#include "os/process_memory.h"
#include "record/outside/waits/new_threads.h"
#include "record/outside/waits/waiter.h"

/* The looks slow down rather than take more than a tenth of a processor. */
enum { PERIODS_BETWEEN_LOOKS = 2, REST_FOR_EACH_WORK = 9, COST_SMOOTHING = 64, LARGEST_ENVIRONMENT = 8 << 20 };

typedef struct {
    lc_waiting_process shared;
    pid_t parent;
    LC_ARRAY(lc_waiter) threads;
} process;

struct lc_waits {
    const lc_segment *segment;
    pid_t first;
    bool has_thread;
    pthread_t thread;
    _Atomic uint32_t stopping;
    lc_new_threads new_threads;
    LC_ARRAY(process *) processes;
    lc_map watched;     /* by tid */
    lc_error shortfall; /* the first, or empty */
};

static void note_failure(lc_waits *waits, pid_t pid, int cause) {
    if (cause == ESRCH || cause == ENOENT || waits->shortfall.message[0] || !lc_process_lives(pid)) return;
    lc_explain_unreadable_process(pid, cause == EACCES ? EPERM : cause, &waits->shortfall);
}

static process *find_process(const lc_waits *waits, pid_t pid) {
    for (size_t i = 0; i < waits->processes.count; i++)
        if (waits->processes.items[i]->shared.pid == pid) return waits->processes.items[i];
    return NULL;
}

static process *add_process(lc_waits *waits, pid_t pid, pid_t parent_pid) {
    process *added = lc_alloc(1, sizeof *added), *parent = find_process(waits, parent_pid);
    *added = (process){.shared = {.session = waits->segment->session, .pid = pid}, .parent = parent ? parent_pid : 0};
    if (parent) parent->shared.children++;
    LC_PUSH(waits->processes, added);
    return added;
}

static void remove_process(lc_waits *waits, size_t index) {
    process *removed = waits->processes.items[index], *parent = find_process(waits, removed->parent);
    if (parent && parent->shared.children) parent->shared.children--;
    for (size_t i = 0; i < removed->threads.count; i++) lc_waiter_close(&removed->threads.items[i]);
    LC_ARRAY_FREE(removed->threads);
    lc_waiting_process_free(&removed->shared);
    free(removed);
    waits->processes.items[index] = waits->processes.items[--waits->processes.count];
}

static void add_thread(lc_waits *waits, process *in, pid_t tid, int64_t born_at) {
    if (lc_map_get(&waits->watched, (uint64_t)tid)) return;
    lc_waiter added;
    if (!lc_waiter_open(&added, &in->shared, tid, born_at)) {
        note_failure(waits, in->shared.pid, errno);
        return;
    }
    LC_PUSH(in->threads, added);
    *lc_map_at(&waits->watched, (uint64_t)tid) = 1;
}

static void add_running_processes(lc_waits *waits) {
    lc_ids ids = {0};
    add_process(waits, waits->first, 0);
    for (size_t next = 0; next < waits->processes.count; next++) {
        process *each = waits->processes.items[next];
        lc_list_threads(each->shared.pid, &ids);
        for (size_t i = 0; i < ids.count; i++) add_thread(waits, each, ids.items[i], 0);
        lc_list_children(each->shared.pid, &ids);
        for (size_t i = 0; i < ids.count; i++)
            if (ids.items[i] != getpid()) add_process(waits, ids.items[i], each->shared.pid);
    }
    LC_ARRAY_FREE(ids);
}

/* This tells a descendant whose parent has already ended. */
static bool was_started_in_session(const lc_waits *waits, pid_t pid) {
    char path[32];
    (void)snprintf(path, sizeof path, "/proc/%d/environ", pid);
    lc_buffer text = {0};
    lc_error unused;
    const char *variable = waits->segment->variable;
    bool found = lc_read_file(path, LARGEST_ENVIRONMENT, &text, &unused) &&
                 memmem(text.items, text.count, variable, strlen(variable) + 1);
    LC_ARRAY_FREE(text);
    return found;
}

static void add_newborn(lc_waits *waits) {
    lc_new_threads_find(&waits->new_threads);
    for (size_t i = 0; i < waits->new_threads.found.count; i++) {
        lc_new_thread found = waits->new_threads.found.items[i];
        process *in = find_process(waits, found.pid);
        if (!in && found.tid == found.pid && found.pid != getpid() &&
            (find_process(waits, found.parent) || was_started_in_session(waits, found.pid)))
            in = add_process(waits, found.pid, found.parent);
        if (in) add_thread(waits, in, found.tid, found.at);
    }
}

static void look_at_threads(lc_waits *waits, process *in, int64_t now) {
    for (size_t i = in->threads.count; i-- > 0;) {
        lc_waiter *each = &in->threads.items[i];
        if (each->due > now || lc_waiter_look(each)) continue;
        note_failure(waits, in->shared.pid, errno);
        lc_map_remove(&waits->watched, (uint64_t)each->tid);
        lc_waiter_close(each);
        *each = in->threads.items[--in->threads.count];
    }
}

static void look_at_all(lc_waits *waits, int64_t now) {
    add_newborn(waits);
    for (size_t i = waits->processes.count; i-- > 0;) {
        look_at_threads(waits, waits->processes.items[i], now);
        if (!waits->processes.items[i]->threads.count) remove_process(waits, i);
    }
}

static int64_t exponential(int64_t mean, uint64_t seed) {
    return (int64_t)(-log((double)((lc_hash_word(seed) >> 32) + 1) / 0x1p32) * (double)mean);
}

static void *run(void *argument) {
    lc_waits *waits = argument;
    /* With slack, the kernel would wake this thread together with the program's timers. */
    prctl(PR_SET_TIMERSLACK, 1);
    int64_t usual_pause = PERIODS_BETWEEN_LOOKS * waits->segment->session->period, cost = 0;
    lc_new_threads_open(&waits->new_threads, was_started_in_session(waits, waits->first) ? waits->first : 0);
    add_running_processes(waits);
    for (int64_t used = lc_clock_read(CLOCK_THREAD_CPUTIME_ID); !waits->stopping;) {
        int64_t now = lc_now(), used_before = used;
        look_at_all(waits, now);
        used = lc_clock_read(CLOCK_THREAD_CPUTIME_ID);
        cost += (used - used_before - cost) / COST_SMOOTHING;
        lc_wait_for_change(&waits->stopping, false,
                           exponential(LC_MAX(usual_pause, REST_FOR_EACH_WORK * cost), (uint64_t)now));
    }
    look_at_all(waits, INT64_MAX);
    while (waits->processes.count) remove_process(waits, 0);
    lc_new_threads_close(&waits->new_threads);
    return NULL;
}

static bool kernel_keeps_schedules(void) {
    char text[80];
    return lc_read_start(text, sizeof text, "/proc/self/schedstat") > 0 && strcmp(text, "0 0 0\n") != 0;
}

lc_waits *lc_waits_start(const lc_segment *segment, pid_t pid) {
    lc_waits *waits = lc_alloc(1, sizeof *waits);
    waits->segment = segment;
    waits->first = pid;
    if (!kernel_keeps_schedules())
        lc_error_set(&waits->shortfall, "this kernel keeps no /proc/PID/schedstat, which needs CONFIG_SCHED_INFO");
    else if (pthread_create(&waits->thread, NULL, run, waits) == 0)
        waits->has_thread = true;
    else
        lc_error_set(&waits->shortfall, "the recorder could not start a thread; `ulimit -u` may be too low");
    return waits;
}

char *lc_waits_end(lc_waits *waits) {
    waits->stopping = true;
    lc_announce_change(&waits->stopping);
    if (waits->has_thread) pthread_join(waits->thread, NULL);
    const char *cause = waits->shortfall.message;
    char *note = cause[0] ? lc_format("Some waiting is missing from wall: %s.", cause) : NULL;
    LC_ARRAY_FREE(waits->processes);
    lc_map_free(&waits->watched);
    free(waits);
    return note;
}
