#include "record/outside/ptrace/call_window.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/hash.h"
#include "os/clock.h"
#include "os/tasks.h"
#include "record/outside/ptrace/tracer.h"
#include "record/transport/perf_events.h"
#include "wire/task_status.h"

#define USER_TIME_IN_A_WINDOW LC_MILLISECOND
/* A window that this ends has seen only the calls that come soon after the thread's own code, so it must outlast the
   sleeps of most loops, and the waits for a processor on a busy machine. */
#define LONGEST_WINDOW (400 * LC_MILLISECOND)
#define LONGEST_WAIT_FOR_A_STOP LC_SECOND
#define TIME_BETWEEN_LOOKS (10 * LC_MILLISECOND)

enum { MOST_CALLS = 48 };

typedef struct {
    lc_walker *walker;
    pid_t pid, tid;
    lc_call_log *log;
    const atomic_bool *is_cancelled;
    size_t first_entry; /* of this window, in the log */
    lc_tracer tracer;
    int signal, event;
    bool refused;
    bool has_begun, in_call, in_agent;
    uint32_t calls;
    int64_t cpu_time, user_time; /* the thread's at its last stop; and how much of that was outside calls */
    int64_t cost;
} window;

/* A signal that would do no harm if we died before discarding it; or 0 if the thread is better left alone. */
static int choose_signal(pid_t pid, pid_t tid) {
    lc_task_status status;
    char children[2];
    int policy = sched_getscheduler(tid) & ~SCHED_RESET_ON_FORK;
    if (policy != SCHED_OTHER && policy != SCHED_BATCH && policy != SCHED_IDLE) return 0;
    if (!lc_read_task_status(pid, tid, &status)) return 0;
    /* The kernel delivers even the signals that a thread ignores while it is traced, and they cut its calls short. */
    if (!lc_has_signal(status.caught, SIGCHLD) && lc_read_task_file(pid, tid, "children", children, sizeof children))
        return 0;
    /* The agent's handler and the C library's both pass over one that they did not ask for. */
    if (lc_has_signal(status.caught & ~status.blocked, LC_SAMPLE_SIGNAL)) return LC_SAMPLE_SIGNAL;
    return lc_has_signal(status.blocked, SIGURG) ? 0 : SIGURG;
}

static bool ask_for_one_signal(const window *of) {
    return ioctl(of->event, PERF_EVENT_IOC_REFRESH, 1) == 0;
}

static bool is_our_signal(const window *of, const lc_stop *stop) {
    siginfo_t signal;
    return stop->signal == of->signal && lc_tracer_read_signal(stop, &signal) && signal.si_code == POLL_HUP &&
           signal.si_fd == of->event;
}

/* A traced thread cannot gain privileges or be traced by its own helper, as a leak checker's threads are. None of these
   calls minds being let go on its way in. */
static bool must_be_untraced_for(long call) {
    return call == SYS_execve || call == SYS_execveat || call == SYS_clone || call == SYS_clone3 || call == SYS_fork ||
           call == SYS_vfork || call == SYS_ptrace || call == SYS_prctl || call == SYS_exit || call == SYS_exit_group;
}

static void log_call(window *of, const lc_stop *stop, int64_t cpu_time) {
    lc_call_log *log = of->log;
    lc_stack_trace stack = lc_walker_walk(of->walker, &stop->thread.registers, NULL);
    if (!stack.count) return;
    if (!log->shortest_call || cpu_time < log->shortest_call) log->shortest_call = cpu_time;
    size_t at = of->first_entry;
    while (at < log->calls.count && (log->calls.items[at].frame_count != stack.count ||
                                     memcmp(log->frames.items + log->calls.items[at].first_frame, stack.frames,
                                            stack.count * sizeof *stack.frames) != 0))
        at++;
    if (at == log->calls.count) {
        LC_PUSH(log->calls,
                (lc_timed_calls){log->frames.count, stack.count, stack.leaf_flags, stack.complete, .time = lc_now()});
        for (uint32_t i = 0; i < stack.count; i++) LC_PUSH(log->frames, stack.frames[i]);
    }
    log->calls.items[at].count++;
    log->calls.items[at].cpu_time += cpu_time;
}

/* The window's length is counted in user time alone, so that every call has the same chance to be in it. */
static bool is_full(const window *of) {
    return of->user_time >= USER_TIME_IN_A_WINDOW || of->calls >= MOST_CALLS;
}

/* By the event's count. The scheduler's would include the time that a processor takes to wake up after each stop, which
   is often more than a short call takes. */
static int64_t take_cpu_time(window *of) {
    int64_t count;
    if (read(of->event, &count, sizeof count) != sizeof count) return 0;
    int64_t used = of->has_begun ? count - of->cpu_time : 0;
    of->cpu_time = count;
    if (!is_full(of)) of->log->covered += used;
    if (!of->in_call) of->user_time += used;
    return used;
}

static bool may_be_cut_short(const lc_stop *stop) {
    return stop->has_registers && lc_is_transfer(stop->thread.call) && stop->thread.result > 0;
}

static bool has_signal_waiting(const window *of) {
    char path[64];
    (void)snprintf(path, sizeof path, "/proc/%d/status", of->tid);
    lc_status_fields status = lc_read_status_fields(path);
    return status.pending & ~status.blocked;
}

/* Each says whether the thread should run on to its next stop. Being let go on the way into a call would cut it short.
 */
static bool on_call(window *of, const lc_stop *stop, int64_t used) {
    of->in_call = !of->in_call;
    if (of->in_call) return !must_be_untraced_for(stop->thread.call);
    /* Only a return from a handler leaves no call's number behind. */
    bool is_programs = !of->in_agent && stop->thread.call >= 0;
    if (stop->thread.call < 0) of->in_agent = false;
    if (is_programs && !is_full(of)) {
        log_call(of, stop, used);
        of->calls++;
    }
    /* The stop for the signal that broke the call off comes next, and starts it again if that signal is ignored. */
    return !is_full(of) || stop->thread.result == -EINTR || (may_be_cut_short(stop) && has_signal_waiting(of));
}

static bool on_signal(window *of, lc_stop *stop) {
    if (is_our_signal(of, stop)) {
        stop->signal = 0;
        of->has_begun = true;
        return !is_full(of) && ask_for_one_signal(of);
    }
    of->in_agent = of->has_begun && stop->signal == LC_SAMPLE_SIGNAL;
    /* The window ends here, so that the transfer is completed if the signal is one that the program ignores. */
    if (stop->signal != LC_SAMPLE_SIGNAL && may_be_cut_short(stop)) return false;
    return stop->signal && !is_full(of);
}

static bool on_stop(window *of, lc_stop *stop) {
    if (!stop->has_registers) return of->in_call = !of->in_call && stop->at_call;
    int64_t used = take_cpu_time(of);
    return stop->at_call ? on_call(of, stop, used) : on_signal(of, stop);
}

static bool has_ended(const window *of) {
    lc_task_status status;
    return !of->tracer.may_hold || !lc_read_task_status(of->pid, of->tid, &status) || strchr("ZX", status.state);
}

static void let_go(window *of, lc_stop *stop) {
    ioctl(of->event, PERF_EVENT_IOC_DISABLE, 0);
    if (!stop->signal || stop->signal == LC_SAMPLE_SIGNAL) {
        lc_tracer_release(stop);
        return;
    }
    if (!lc_tracer_let_go(&of->tracer, stop)) return;
    for (int64_t deadline = lc_now() + LC_LONGEST_TRANSFER; !lc_tracer_next_stop(&of->tracer, true, stop);) {
        if (has_ended(of)) return;
        if (lc_now() > deadline) lc_tracer_abandon_transfers(&of->tracer);
    }
    lc_tracer_release(stop);
}

static void follow(window *of) {
    int64_t start = lc_now();
    for (;;) {
        lc_stop stop;
        bool stopped = lc_tracer_next_stop(&of->tracer, true, &stop);
        int64_t age = lc_now() - start;
        bool is_over = age > LONGEST_WINDOW || *of->is_cancelled;
        if (!stopped) {
            bool may_enter_call = of->has_begun && !of->in_call;
            if ((may_enter_call ? age > LONGEST_WAIT_FOR_A_STOP : is_over) || has_ended(of)) return;
            continue;
        }
        if (is_over) of->user_time = USER_TIME_IN_A_WINDOW;
        if (!on_stop(of, &stop)) {
            let_go(of, &stop);
            return;
        }
        lc_tracer_resume(&stop, of->has_begun);
    }
}

/* Only the end of its tracer lets go of a thread that is not stopped, so each window has a thread of its own. */
static void *trace(void *argument) {
    window *of = argument;
    lc_ask_for_prompt_wakeups();
    int64_t delay = LC_MILLISECOND / 2 + (int64_t)(lc_hash_word((uint64_t)lc_now()) % LC_MILLISECOND);
    of->event = lc_perf_open_signalling(delay, of->tid, of->signal);
    if (of->event >= 0) lc_tracer_set_alarm(&of->tracer, TIME_BETWEEN_LOOKS);
    of->refused = of->event < 0 || !lc_tracer_seize(&of->tracer, of->tid) || !ask_for_one_signal(of);
    int64_t used_before = lc_clock_read(CLOCK_THREAD_CPUTIME_ID);
    if (!of->refused) follow(of);
    of->cost = lc_clock_read(CLOCK_THREAD_CPUTIME_ID) - used_before;
    if (of->event >= 0) close(of->event);
    lc_tracer_free(&of->tracer);
    return NULL;
}

int64_t lc_trace_window(lc_walker *walker, pid_t pid, pid_t tid, lc_call_log *log, const atomic_bool *is_cancelled) {
    window new = {
        walker, pid, tid, log, is_cancelled, log->calls.count, {.own_child = pid}, .signal = choose_signal(pid, tid)};
    pthread_t thread;
    if (!new.signal || pthread_create(&thread, NULL, trace, &new) != 0) return -1;
    pthread_join(thread, NULL);
    log->windows += new.has_begun;
    log->cut_windows += new.calls >= MOST_CALLS;
    return new.refused ? -1 : new.cost;
}
