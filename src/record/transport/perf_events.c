#include "record/transport/perf_events.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/array.h"
#include "base/hash.h"
#include "base/map.h"
#include "os/clock.h"
#include "os/tasks.h"
#include "record/outside/ptrace/call_tracer.h"
#include "record/transport/missed_threads.h"
#include "wire/presence.h"
#include "wire/records.h"

#define TENDING_INTERVAL (100 * LC_MILLISECOND)
#define PROMPT_FOR (20 * LC_MILLISECOND)
#define LONGEST_UNSAMPLED_RUN (100 * LC_MILLISECOND)

enum { SPARE_DESCRIPTORS = 256, SAMPLES_AT_ONE_INTERVAL = 64, PERIODS_AT_ONE_INTERVAL = 40 };

typedef struct {
    uint32_t thread; /* 0 until its agent has announced it */
    uint32_t tid;
    pid_t pid; /* 0 until it is needed */
    int fd;    /* or -1 */
    bool enabled;
    uint32_t samples; /* at this interval */
    int64_t opened_at, heard_at;
    uint64_t count_at_interval; /* the event's first reading at this interval, or 0 */
    uint64_t count_when_silent; /* the event's reading when the thread was first found silent, or 0 */
} event;

struct lc_perf_events {
    lc_session *session;
    int64_t interval, tended_at, opened_at;
    uint64_t random;
    long descriptors_left;
    LC_ARRAY(event) events;
    lc_map by_thread, by_tid; /* an index, plus one */
    lc_missed_threads missed;
    lc_call_tracer *call_tracer;
};

static int open_event(int64_t period, pid_t tid, int group) {
    struct perf_event_attr clock = {.type = PERF_TYPE_SOFTWARE,
                                    .size = sizeof clock,
                                    .config = PERF_COUNT_SW_TASK_CLOCK,
                                    .sample_period = (uint64_t)period,
                                    .disabled = 1,
                                    .exclude_kernel = 1,
                                    .exclude_hv = 1,
                                    .remove_on_exec = 1};
    return (int)syscall(SYS_perf_event_open, &clock, tid, -1, group, PERF_FLAG_FD_CLOEXEC);
}

static bool allows_few_signals(pid_t pid) {
    struct rlimit pending;
    return prlimit(pid, RLIMIT_SIGPENDING, NULL, &pending) == 0 && pending.rlim_cur < LC_FEWEST_PENDING_SIGNALS;
}

bool lc_perf_is_allowed(lc_error *error) {
    if (allows_few_signals(0))
        return lc_fail(error, "perf events are unsafe with `ulimit -i` below %d", LC_FEWEST_PENDING_SIGNALS);
    /* The kernel looks at the group, which does not exist, after it has checked the caller and the attributes. */
    open_event(LC_MILLISECOND, 0, INT_MAX);
    if (errno == EBADF) return true;
    if (errno == EINVAL) return lc_fail(error, "perf events need Linux 5.13 or later, which can end them at exec");
    if (errno == EACCES) return lc_fail(error, "perf events are refused: kernel.perf_event_paranoid must be 2 or less");
    return lc_fail(error, "perf events are refused (%s), as they are by a container's seccomp filter", strerror(errno));
}

int lc_perf_open_signalling(int64_t interval, pid_t tid, int signal) {
    int fd = allows_few_signals(tid) ? -1 : open_event(interval, tid, -1);
    if (fd < 0) return -1;
    struct f_owner_ex owner = {F_OWNER_TID, tid};
    if (fcntl(fd, F_SETOWN_EX, &owner) == 0 && fcntl(fd, F_SETSIG, signal) == 0 && fcntl(fd, F_SETFL, O_ASYNC) == 0)
        return fd;
    close(fd);
    return -1;
}

lc_perf_events *lc_perf_events_new(lc_session *session) {
    lc_perf_events *events = lc_alloc(1, sizeof *events);
    events->session = session;
    events->interval = lc_perf_interval(session->period, lc_kernel_tick());
    events->random = (uint64_t)lc_now();
    events->descriptors_left = sysconf(_SC_OPEN_MAX) - SPARE_DESCRIPTORS;
    events->call_tracer = lc_call_tracer_new(session);
    return events;
}

/* NULL for an event that is closed, or is one of too many. The latter keeps to the mean interval. */
static lc_perf_slot *slot_of(const lc_perf_events *events, const event *of) {
    return of->fd >= 0 && of->fd < LC_PERF_SLOTS ? &events->session->pace.slots[of->fd] : NULL;
}

static void hand_over_call_time(const lc_perf_events *events, event *of) {
    lc_perf_slot *slot = slot_of(events, of);
    if (!slot) return;
    int64_t time = atomic_exchange(&slot->call_time, 0);
    lc_task_status status;
    if (time > 0 && !of->pid && lc_read_task_status((pid_t)of->tid, (pid_t)of->tid, &status)) of->pid = status.process;
    if (time > 0 && of->pid) lc_call_tracer_add(events->call_tracer, of->pid, (pid_t)of->tid, time);
    slot->can_trace = lc_call_tracer_accepts(events->call_tracer, (pid_t)of->tid);
}

static void close_event(lc_perf_events *events, event *closing) {
    if (closing->fd < 0) return;
    hand_over_call_time(events, closing);
    close(closing->fd);
    closing->fd = -1;
    closing->enabled = false;
    events->descriptors_left++;
}

void lc_perf_events_free(lc_perf_events *events) {
    if (!events) return;
    for (size_t i = 0; i < events->events.count; i++) close_event(events, &events->events.items[i]);
    lc_call_tracer_free(events->call_tracer);
    lc_missed_threads_free(&events->missed);
    LC_ARRAY_FREE(events->events);
    lc_map_free(&events->by_thread);
    lc_map_free(&events->by_tid);
    free(events);
}

static void remove_event(lc_perf_events *events, uint32_t entry) {
    event *removed = &events->events.items[entry - 1];
    close_event(events, removed);
    if (removed->thread) lc_map_remove(&events->by_thread, removed->thread);
    lc_map_remove(&events->by_tid, removed->tid);
    *removed = events->events.items[--events->events.count];
    if (entry > events->events.count) return;
    if (removed->thread) *lc_map_at(&events->by_thread, removed->thread) = entry;
    *lc_map_at(&events->by_tid, removed->tid) = entry;
}

static event *event_of(lc_perf_events *events, uint32_t tid) {
    uint32_t *entry = lc_map_at(&events->by_tid, tid);
    if (!*entry) {
        LC_PUSH(events->events, (event){.tid = tid, .fd = -1, .heard_at = lc_now()});
        *entry = (uint32_t)events->events.count;
    }
    return &events->events.items[*entry - 1];
}

void lc_perf_events_add_process(lc_perf_events *events, uint32_t pid) {
    /* After exec, its first thread is a new one. */
    uint32_t entry = lc_map_get(&events->by_tid, pid);
    if (entry) remove_event(events, entry);
    lc_missed_threads_add_process(&events->missed, (pid_t)pid);
}

void lc_perf_events_remove_process(lc_perf_events *events, uint32_t pid) {
    lc_ids tids = {0};
    lc_list_threads((pid_t)pid, &tids);
    for (size_t i = 0; i < tids.count; i++) {
        uint32_t entry = lc_map_get(&events->by_tid, (uint64_t)tids.items[i]);
        if (entry) remove_event(events, entry);
    }
    LC_ARRAY_FREE(tids);
}

void lc_perf_events_add_thread(lc_perf_events *events, uint32_t thread, uint32_t tid) {
    if (lc_map_get(&events->by_thread, thread)) return;
    uint32_t earlier = lc_map_get(&events->by_tid, tid);
    if (earlier && events->events.items[earlier - 1].thread) remove_event(events, earlier);
    event_of(events, tid)->thread = thread;
    *lc_map_at(&events->by_thread, thread) = lc_map_get(&events->by_tid, tid);
}

void lc_perf_events_remove_thread(lc_perf_events *events, uint32_t thread) {
    uint32_t entry = lc_map_get(&events->by_thread, thread);
    if (entry) remove_event(events, entry);
}

/* The new interval starts afresh, which loses part of a sample. So it goes by the thread's samples, and not by time. */
static void draw_interval(lc_perf_events *events, event *of) {
    lc_perf_slot *slot = slot_of(events, of);
    events->random = lc_hash_word(events->random + 1);
    int64_t interval = lc_random_interval(events->interval, events->random);
    if (slot && ioctl(of->fd, PERF_EVENT_IOC_PERIOD, &interval) == 0) slot->interval = interval;
    of->samples = 0;
    of->count_at_interval = 0;
}

static void open_for(lc_perf_events *events, event *opening) {
    opening->fd = lc_perf_open_signalling(events->interval, (pid_t)opening->tid, LC_SAMPLE_SIGNAL);
    events->opened_at = opening->opened_at = lc_now();
    if (opening->fd < 0) return;
    events->descriptors_left--;
    lc_perf_slot *slot = slot_of(events, opening);
    if (!slot) return;
    slot->interval = events->interval;
    slot->call_time = 0;
    slot->can_trace = true;
    draw_interval(events, opening);
}

/* The signal kills a program that has no agent, and by now the thread may have called exec, or have ended and left
   its id to another. So the event is opened disabled. A sample taken after that proves that it was opened on the right
   program, and from then on the kernel removes it at exec. */
void lc_perf_events_on_sample(lc_perf_events *events, uint32_t thread, int64_t time) {
    uint32_t entry = lc_map_get(&events->by_thread, thread);
    if (!entry) return;
    event *sampled = &events->events.items[entry - 1];
    sampled->heard_at = time;
    sampled->count_when_silent = 0;
    sampled->samples++;
    if (sampled->enabled || time <= sampled->opened_at) return;
    if (sampled->fd >= 0)
        sampled->enabled = ioctl(sampled->fd, PERF_EVENT_IOC_ENABLE, 0) == 0;
    else if (events->descriptors_left > 0 && (!sampled->opened_at || time - sampled->opened_at > TENDING_INTERVAL))
        open_for(events, sampled);
}

/* A thread that runs and sends nothing has blocked the signal by system call. Its queue must not fill. */
static bool runs_unsampled(const lc_perf_events *events, event *silent) {
    uint64_t count;
    if (!silent->enabled || read(silent->fd, &count, sizeof count) != sizeof count) return false;
    if (!silent->count_when_silent) silent->count_when_silent = count;
    return (int64_t)(count - silent->count_when_silent) > LONGEST_UNSAMPLED_RUN + 4 * events->interval;
}

/* In a loop about as long as the interval, the signals can fall in the kernel again and again, and then bring no
 * samples. */
static bool needs_new_interval(const lc_perf_events *events, event *of, int64_t now) {
    uint64_t count;
    if (of->samples >= SAMPLES_AT_ONE_INTERVAL) return true;
    if (now - of->heard_at > LC_SECOND || read(of->fd, &count, sizeof count) != sizeof count) return false;
    if (!of->count_at_interval) of->count_at_interval = count;
    return (int64_t)(count - of->count_at_interval) >= PERIODS_AT_ONE_INTERVAL * events->interval;
}

static bool has_event(void *context, pid_t tid) {
    const lc_perf_events *events = context;
    uint32_t entry = lc_map_get(&events->by_tid, (uint64_t)tid);
    return entry && events->events.items[entry - 1].enabled;
}

/* No sample will prove that the event is on the right program, so the agent's timer for the thread must. */
static void enable_for_missed(void *context, pid_t pid, pid_t tid) {
    lc_perf_events *events = context;
    event *missed = event_of(events, (uint32_t)tid);
    if (missed->fd < 0 && events->descriptors_left > 0) open_for(events, missed);
    if (missed->fd < 0 || !lc_thread_awaits_samples(pid, tid)) return;
    missed->enabled = ioctl(missed->fd, PERF_EVENT_IOC_ENABLE, 0) == 0;
    missed->heard_at = lc_now();
    missed->count_when_silent = 0;
}

bool lc_perf_events_tend(lc_perf_events *events) {
    int64_t now = lc_now();
    if (now - events->tended_at >= TENDING_INTERVAL) {
        bool new_second = now / LC_SECOND != events->tended_at / LC_SECOND;
        events->tended_at = now;
        for (size_t i = events->events.count; i-- > 0;) {
            event *each = &events->events.items[i];
            /* Another process may have lowered the limit, where no agent sees it. */
            if (each->enabled && allows_few_signals((pid_t)each->tid)) close_event(events, each);
            hand_over_call_time(events, each);
            if (each->enabled && needs_new_interval(events, each, now)) draw_interval(events, each);
            int64_t silence = now - each->heard_at;
            if (silence < TENDING_INTERVAL) continue;
            if (silence > LC_LONGEST_PERF_SILENCE || runs_unsampled(events, each)) close_event(events, each);
            /* A process that exits does not say so for its threads. */
            if (new_second && kill((pid_t)each->tid, 0) != 0 && errno == ESRCH) remove_event(events, (uint32_t)i + 1);
        }
        lc_missed_threads_look(&events->missed, &(lc_missed_visitor){has_event, enable_for_missed, events});
    }
    return now - events->opened_at < PROMPT_FOR;
}
