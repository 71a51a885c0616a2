#include "record/outside/waits/waiter.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "arch/blocked.h"
#include "base/hash.h"
#include "os/clock.h"
#include "os/process_memory.h"
#include "record/build/metrics/idle.h"

/* The longer a wait has lasted, the more rarely it is looked at and sent. */
#define LONGEST_PAUSE (100 * LC_MILLISECOND)
#define SHORTEST_PIECE (10 * LC_MILLISECOND)
#define LONGEST_PIECE LC_SECOND
enum { PAUSES_IN_A_WAIT = 32, PIECES_IN_A_WAIT = 4, QUICK_COPY_BYTES = 8 << 10, MOST_PROVEN_STACKS = 1 << 16 };

static int open_about(const lc_waiter *waiter, const char *file) {
    char path[64];
    (void)snprintf(path, sizeof path, "/proc/%d/task/%d/%s", waiter->process->pid, waiter->tid, file);
    return open(path, O_RDONLY | O_CLOEXEC);
}

static bool read_anew(int fd, char *text, size_t size) {
    ssize_t length = pread(fd, text, size - 1, 0);
    text[LC_MAX(length, 0)] = '\0';
    return length >= 0;
}

static bool read_schedule(const lc_waiter *waiter, lc_schedule *schedule) {
    char text[80];
    if (!read_anew(waiter->schedule_fd, text, sizeof text)) return false;
    *schedule = lc_parse_schedule(text);
    return true;
}

bool lc_waiter_open(lc_waiter *waiter, lc_waiting_process *process, pid_t tid, int64_t born_at) {
    *waiter = (lc_waiter){.process = process, .tid = tid, .looked_at = born_at ? born_at : lc_now()};
    waiter->schedule_fd = open_about(waiter, "schedstat");
    if (waiter->schedule_fd < 0) return false;
    waiter->syscall_fd = born_at || read_schedule(waiter, &waiter->schedule) ? open_about(waiter, "syscall") : -1;
    int cause = errno;
    if (waiter->syscall_fd < 0) close(waiter->schedule_fd);
    errno = cause;
    return waiter->syscall_fd >= 0;
}

static bool has_walker(lc_waiting_process *process) {
    lc_error unused;
    if (process->walker) return true;
    process->walker = lc_walker_open(process->session, process->pid, &unused);
    process->is_launcher = process->walker && lc_is_launcher(process->pid);
    return process->walker;
}

static void follow_exec(lc_waiting_process *process) {
    if (!lc_walker_follow_exec(process->walker)) return;
    process->execs++;
    lc_known_futexes_free(&process->futexes);
    process->is_launcher = lc_is_launcher(process->pid);
}

static void send_wait(lc_waiter *waiter) {
    lc_stack_trace stack = {waiter->frames.items, (uint32_t)waiter->frames.count, .complete = waiter->complete};
    uint16_t origin = waiter->complete ? waiter->locks.origin : waiter->locks.note.last_region;
    if (waiter->unsent > 0 && waiter->execs == waiter->process->execs)
        lc_feed_wait(lc_walker_feed(waiter->process->walker),
                     &(lc_outside_sample){waiter->tid, waiter->looked_at, waiter->unsent, waiter->flags, stack},
                     &(lc_wait_details){waiter->locks.state, origin});
    waiter->unsent = 0;
}

static void send_delay(lc_waiter *waiter) {
    if (waiter->unsent_delay < waiter->process->session->period || !has_walker(waiter->process)) return;
    follow_exec(waiter->process);
    lc_outside_sample sample = {waiter->tid, waiter->looked_at, waiter->unsent_delay, LC_SAMPLE_DELAY, {0}};
    lc_feed_sample(lc_walker_feed(waiter->process->walker), &sample);
    waiter->unsent_delay = 0;
}

/* Time that it cannot have spent blocked was taken by interrupts or by a hypervisor. */
static void charge_wait(lc_waiter *waiter) {
    if (waiter->unexplained > 0) {
        int64_t blocked = LC_MIN(waiter->unexplained, waiter->could_block);
        waiter->unsent += blocked;
        waiter->unsent_delay += waiter->unexplained - blocked;
        waiter->unexplained = 0;
    }
    waiter->could_block = 0;
}

/* The queueing that follows a wake-up is part of the wait: the call has not returned yet. */
static void account(lc_waiter *waiter, lc_schedule now, int64_t time, bool blocked) {
    int64_t elapsed = time - waiter->looked_at, queued = now.queued - waiter->schedule.queued;
    waiter->unexplained += elapsed - (now.cpu_time - waiter->schedule.cpu_time);
    if (!waiter->waiting) {
        waiter->unexplained -= queued;
        waiter->unsent_delay += queued;
    }
    if (blocked || now.turns != waiter->schedule.turns) waiter->could_block += elapsed;
    waiter->schedule = now;
    waiter->looked_at = time;
}

static bool kept_still(const lc_waiter *waiter) {
    lc_schedule now;
    return read_schedule(waiter, &now) && now.turns == waiter->schedule.turns;
}

/* A short wait may end while its stack is read. To drop those would favour long waits, and to trust them would invent
   stacks. So such a stack counts if the very same was once read from a thread that kept still. */
static bool is_credible(lc_waiting_process *process, lc_stack_trace stack, bool still) {
    uint64_t hash = lc_hash_bytes(stack.frames, stack.count * sizeof *stack.frames);
    if (!still) return lc_map_get(&process->proven_stacks, hash);
    if (process->proven_stacks.count == MOST_PROVEN_STACKS) lc_map_clear(&process->proven_stacks);
    *lc_map_at(&process->proven_stacks, hash) = stack.complete;
    return true;
}

static bool begin_wait(lc_waiter *waiter, const lc_blocked *blocked, const lc_memory_window *copy) {
    lc_waiting_process *process = waiter->process;
    bool still = kept_still(waiter);
    if (!has_walker(process)) return false;
    follow_exec(process);
    lc_stack_trace stack = lc_walker_walk(process->walker, &blocked->registers, copy);
    if (!stack.complete) {
        stack = lc_walker_walk(process->walker, &blocked->registers, NULL);
        still = kept_still(waiter);
    }
    if (!is_credible(process, stack, still)) return false;
    waiter->frames.count = 0;
    for (uint32_t i = 0; i < stack.count; i++) LC_PUSH(waiter->frames, stack.frames[i]);
    waiter->complete = stack.complete;
    waiter->execs = process->execs;
    waiter->flags = LC_SAMPLE_WAIT;
    if (lc_blocked_awaits_child(blocked) || process->is_launcher)
        waiter->flags |= process->children ? LC_SAMPLE_FOR_CHILDREN : 0;
    waiter->waiting_since = waiter->looked_at;
    return true;
}

static void go_on_waiting(lc_waiter *waiter) {
    charge_wait(waiter);
    int64_t waited = waiter->looked_at - waiter->waiting_since;
    waiter->due = waiter->looked_at + LC_MIN(waited / PAUSES_IN_A_WAIT, LONGEST_PAUSE);
    /* The first piece goes at once, so that its addresses are named while they still mean the same. */
    if (!waited || waiter->unsent >= LC_MIN(LC_MAX(waited / PIECES_IN_A_WAIT, SHORTEST_PIECE), LONGEST_PIECE))
        send_wait(waiter);
}

static bool look_at_moved(lc_waiter *waiter, lc_schedule schedule, int64_t time) {
    char text[256];
    uint8_t top[QUICK_COPY_BYTES];
    lc_blocked blocked;
    if (!waiter->note) waiter->note = lc_find_thread_note(waiter->process->session, waiter->process->pid, waiter->tid);
    if (!read_anew(waiter->syscall_fd, text, sizeof text)) return false;
    bool is_blocked = lc_blocked_parse(text, &blocked);
    if (is_blocked && !blocked.pc) return errno = ESRCH, false;
    lc_waiting_process *process = waiter->process;
    lc_lock_watch locks =
        is_blocked ? lc_watch_locks(&waiter->note, &process->futexes, process->pid, waiter->tid, &blocked, time)
                   : (lc_lock_watch){0};
    size_t copied = is_blocked ? lc_read_some_memory(waiter->process->pid, blocked.sp, top, sizeof top) : 0;

    /* After a long pause, what it did not spend running is far more likely the old wait's than the next one's. */
    bool paused = waiter->due - waiter->looked_at > waiter->process->session->period;
    account(waiter, schedule, time, is_blocked);
    if (waiter->waiting && paused && !is_blocked) charge_wait(waiter);
    send_wait(waiter);
    waiter->due = 0;
    waiter->locks = locks;
    waiter->waiting =
        is_blocked && begin_wait(waiter, &blocked, &(lc_memory_window){blocked.sp, blocked.sp + copied, top});
    if (waiter->waiting) go_on_waiting(waiter);
    send_delay(waiter);
    return true;
}

bool lc_waiter_look(lc_waiter *waiter) {
    lc_schedule schedule;
    int64_t time = lc_now();
    if (!read_schedule(waiter, &schedule)) return false;
    if (!waiter->waiting || schedule.turns != waiter->schedule.turns) return look_at_moved(waiter, schedule, time);
    if (!lc_watch_again(&waiter->locks, time)) {
        send_wait(waiter);
        lc_watch_new_owner(&waiter->locks, time);
    }
    account(waiter, schedule, time, true);
    go_on_waiting(waiter);
    return true;
}

/* The thread ended at some time since the last look. */
void lc_waiter_close(lc_waiter *waiter) {
    if (waiter->waiting) waiter->unsent += (lc_now() - waiter->looked_at) / 2;
    send_wait(waiter);
    if (waiter->process->walker) lc_feed_end_thread(lc_walker_feed(waiter->process->walker), waiter->tid);
    close(waiter->schedule_fd);
    close(waiter->syscall_fd);
    LC_ARRAY_FREE(waiter->frames);
}

void lc_waiting_process_free(lc_waiting_process *process) {
    if (process->walker) lc_walker_close(process->walker);
    lc_map_free(&process->proven_stacks);
    lc_known_futexes_free(&process->futexes);
}
