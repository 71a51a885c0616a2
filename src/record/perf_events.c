#include "record/perf_events.h"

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
#include "base/map.h"
#include "os/clock.h"
#include "wire/records.h"

#define TENDING_INTERVAL (100 * LC_MILLISECOND)
#define PROMPT_FOR (20 * LC_MILLISECOND)
#define LONGEST_SILENCE (2 * LC_SECOND)
#define LONGEST_UNSAMPLED_RUN (100 * LC_MILLISECOND)

enum { SPARE_DESCRIPTORS = 256, FEWEST_PENDING_SIGNALS = 2048 };

typedef struct {
    uint32_t thread, tid;
    int fd; /* or -1 */
    bool enabled;
    int64_t opened_at, heard_at;
    uint64_t count_when_silent; /* the event's reading when the thread was first found silent, or 0 */
} event;

struct lc_perf_events {
    int64_t period, tended_at, opened_at;
    long descriptors_left;
    LC_ARRAY(event) events;
    lc_map by_thread; /* an index, plus one */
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

bool lc_perf_is_allowed(lc_error *error) {
    struct rlimit pending;
    /* When its queue of signals is full, a process gets SIGIO in their place, and dies of it. */
    if (getrlimit(RLIMIT_SIGPENDING, &pending) == 0 && pending.rlim_cur < FEWEST_PENDING_SIGNALS)
        return lc_fail(error, "perf events are unsafe with `ulimit -i` below %d", FEWEST_PENDING_SIGNALS);
    /* The kernel looks at the group, which does not exist, after it has checked the caller and the attributes. */
    open_event(LC_MILLISECOND, 0, INT_MAX);
    if (errno == EBADF) return true;
    if (errno == EINVAL) return lc_fail(error, "perf events need Linux 5.13 or later, which can end them at exec");
    if (errno == EACCES) return lc_fail(error, "perf events are refused: kernel.perf_event_paranoid must be 2 or less");
    return lc_fail(error, "perf events are refused (%s), as they are by a container's seccomp filter", strerror(errno));
}

lc_perf_events *lc_perf_events_new(int64_t period) {
    lc_perf_events *events = lc_alloc(1, sizeof *events);
    events->period = period;
    events->descriptors_left = sysconf(_SC_OPEN_MAX) - SPARE_DESCRIPTORS;
    return events;
}

static void close_event(lc_perf_events *events, event *closing) {
    if (closing->fd < 0) return;
    close(closing->fd);
    closing->fd = -1;
    closing->enabled = false;
    events->descriptors_left++;
}

void lc_perf_events_free(lc_perf_events *events) {
    if (!events) return;
    for (size_t i = 0; i < events->events.count; i++) close_event(events, &events->events.items[i]);
    LC_ARRAY_FREE(events->events);
    lc_map_free(&events->by_thread);
    free(events);
}

void lc_perf_events_add_thread(lc_perf_events *events, uint32_t thread, uint32_t tid) {
    uint32_t *entry = lc_map_at(&events->by_thread, thread);
    if (*entry) return;
    LC_PUSH(events->events, (event){.thread = thread, .tid = tid, .fd = -1, .heard_at = lc_now()});
    *entry = (uint32_t)events->events.count;
}

void lc_perf_events_remove_thread(lc_perf_events *events, uint32_t thread) {
    uint32_t entry = lc_map_remove(&events->by_thread, thread);
    if (!entry) return;
    event *removed = &events->events.items[entry - 1];
    close_event(events, removed);
    *removed = events->events.items[--events->events.count];
    if (removed->thread != thread) *lc_map_at(&events->by_thread, removed->thread) = entry;
}

static void open_for(lc_perf_events *events, event *opening) {
    opening->fd = open_event(events->period, (pid_t)opening->tid, -1);
    events->opened_at = opening->opened_at = lc_now();
    if (opening->fd < 0) return;
    events->descriptors_left--;
    struct f_owner_ex owner = {F_OWNER_TID, (pid_t)opening->tid};
    if (fcntl(opening->fd, F_SETOWN_EX, &owner) != 0 || fcntl(opening->fd, F_SETSIG, LC_SAMPLE_SIGNAL) != 0 ||
        fcntl(opening->fd, F_SETFL, O_ASYNC) != 0)
        close_event(events, opening);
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
    return (int64_t)(count - silent->count_when_silent) > LONGEST_UNSAMPLED_RUN + 4 * events->period;
}

bool lc_perf_events_tend(lc_perf_events *events) {
    int64_t now = lc_now();
    if (now - events->tended_at >= TENDING_INTERVAL) {
        bool new_second = now / LC_SECOND != events->tended_at / LC_SECOND;
        events->tended_at = now;
        for (size_t i = events->events.count; i-- > 0;) {
            event *each = &events->events.items[i];
            int64_t silence = now - each->heard_at;
            if (silence < TENDING_INTERVAL) continue;
            if (silence > LONGEST_SILENCE || runs_unsampled(events, each)) close_event(events, each);
            /* A process that exits does not say so for its threads. */
            if (new_second && kill((pid_t)each->tid, 0) != 0 && errno == ESRCH)
                lc_perf_events_remove_thread(events, each->thread);
        }
    }
    return now - events->opened_at < PROMPT_FOR;
}
