#include "record/transport/missed_threads.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "os/clock.h"
#include "os/file.h"
#include "wire/records.h"

enum { LARGEST_LIST = 1 << 24, PAUSE_PER_COST = 500, MISSED_AFTER_TICKS = 3 };

/* A timer's entry has "signal: 33/VALUE", and on the next line "notify: signal/tid.TID". False if the process is gone.
 */
static bool list_sampled_threads(pid_t pid, lc_ids *tids) {
    char path[64], signal[32];
    (void)snprintf(path, sizeof path, "/proc/%d/timers", pid);
    (void)snprintf(signal, sizeof signal, "\nsignal: %d/", LC_SAMPLE_SIGNAL);
    static const char target[] = "\nnotify: signal/tid.";
    lc_buffer text = {0};
    lc_error ignored;
    bool is_there = lc_read_file(path, LARGEST_LIST, &text, &ignored);
    tids->count = 0;
    for (const char *at = lc_buffer_text(&text); (at = strstr(at, signal)) && (at = strchr(at + 1, '\n'));)
        if (strncmp(at, target, sizeof target - 1) == 0)
            LC_PUSH(*tids, (pid_t)strtol(at + sizeof target - 1, NULL, 10));
    LC_ARRAY_FREE(text);
    return is_there;
}

static bool holds(const lc_ids *ids, pid_t id) {
    for (size_t i = 0; i < ids->count; i++)
        if (ids->items[i] == id) return true;
    return false;
}

bool lc_thread_awaits_samples(pid_t pid, pid_t tid) {
    lc_ids tids = {0};
    lc_task_status status;
    bool awaits = list_sampled_threads(pid, &tids) && holds(&tids, tid) && lc_read_task_status(pid, tid, &status) &&
                  lc_has_signal(status.caught & ~status.blocked, LC_SAMPLE_SIGNAL);
    LC_ARRAY_FREE(tids);
    return awaits;
}

void lc_missed_threads_add_process(lc_missed_threads *missed, pid_t pid) {
    LC_PUSH(missed->added, pid);
}

static void look_at_thread(const lc_missed_threads *missed, const lc_missed_visitor *visitor, pid_t pid, pid_t tid,
                           lc_map *still_without) {
    lc_schedule schedule;
    if (visitor->has_event(visitor->context, tid) || !lc_read_schedule(pid, tid, &schedule)) return;
    uint32_t used = (uint32_t)(schedule.cpu_time / LC_MILLISECOND) + 1;
    uint32_t before = lc_map_get(&missed->used_before, (uint64_t)tid);
    if (before && used - before >= MISSED_AFTER_TICKS * lc_kernel_tick() / LC_MILLISECOND)
        visitor->on_missed(visitor->context, pid, tid);
    else
        *lc_map_at(still_without, (uint64_t)tid) = before ? before : used;
}

void lc_missed_threads_look(lc_missed_threads *missed, const lc_missed_visitor *visitor) {
    if (lc_now() < missed->next_look_at) return;
    int64_t started_at = lc_clock_read(CLOCK_THREAD_CPUTIME_ID);
    lc_ids tids = {0};
    lc_map still_without = {0};
    for (size_t i = missed->known.count; i-- > 0;) {
        pid_t pid = missed->known.items[i];
        if (!list_sampled_threads(pid, &tids)) missed->known.items[i] = missed->known.items[--missed->known.count];
        for (size_t j = 0; j < tids.count; j++) look_at_thread(missed, visitor, pid, tids.items[j], &still_without);
    }
    for (; missed->added.count; missed->added.count--) {
        pid_t pid = LC_LAST(missed->added);
        if (kill(pid, 0) == 0 && !holds(&missed->known, pid)) LC_PUSH(missed->known, pid);
    }
    LC_ARRAY_FREE(tids);
    lc_map_free(&missed->used_before);
    missed->used_before = still_without;
    missed->next_look_at = lc_now() + PAUSE_PER_COST * (lc_clock_read(CLOCK_THREAD_CPUTIME_ID) - started_at);
}

void lc_missed_threads_free(lc_missed_threads *missed) {
    LC_ARRAY_FREE(missed->added);
    LC_ARRAY_FREE(missed->known);
    lc_map_free(&missed->used_before);
}
