#include "record/outside/tracer.h"

#include <errno.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "os/clock.h"
#include "os/tasks.h"

/* The kernel's ERESTARTNOHAND: start the call again, unless a handler of the program's runs first. */
enum { RESTART_UNLESS_HANDLED = 514 };
enum { STOP_AT_CALL = SIGTRAP | 0x80 };

#define OF_OUR_TRACEES (WEXITED | __WALL | __WNOTHREAD)

bool lc_can_trace(pid_t pid, lc_error *error) {
    lc_task_status status;
    if (lc_read_task_status(pid, pid, &status) && status.tracer)
        return lc_fail(error, "process %d is already traced by process %d; detach that debugger or tracer first", pid,
                       status.tracer);
    /* The kernel refuses the address before it does anything. A filter refuses sooner. */
    if (ptrace(PTRACE_SEIZE, pid, 1L, 0L) == 0 || errno == EIO || errno == ESRCH) return true;
    return lc_fail(error, "ptrace is refused (%s), as it is by a seccomp filter; give the container CAP_SYS_PTRACE",
                   strerror(errno));
}

/* Seizing waits for an exec in progress, which waits for us to collect the threads that it has killed. The kernel
   restarts the call after any handler, so a jump is the only way out. */
static void on_alarm(int number, siginfo_t *signal, void *context) {
    (void)number;
    (void)context;
    lc_tracer *tracer = signal->si_code == SI_TIMER ? signal->si_value.sival_ptr : NULL;
    if (tracer && tracer->seizing) siglongjmp(tracer->out_of_seize, 1);
}

static void create_alarm(lc_tracer *tracer) {
    sigaction(SIGRTMIN, &(struct sigaction){.sa_sigaction = on_alarm, .sa_flags = SA_SIGINFO | SA_NODEFER}, NULL);
    sigset_t alarm;
    sigemptyset(&alarm);
    sigaddset(&alarm, SIGRTMIN);
    pthread_sigmask(SIG_UNBLOCK, &alarm, NULL);
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGRTMIN, .sigev_value.sival_ptr = tracer};
    event._sigev_un._tid = (pid_t)syscall(SYS_gettid);
    tracer->has_alarm = timer_create(CLOCK_MONOTONIC, &event, &tracer->alarm) == 0;
}

void lc_tracer_set_alarm(lc_tracer *tracer, int64_t nanoseconds) {
    if (!tracer->has_alarm) create_alarm(tracer);
    if (!tracer->has_alarm || (!nanoseconds && !tracer->alarm_is_set)) return;
    struct timespec time = {nanoseconds / LC_SECOND, nanoseconds % LC_SECOND};
    timer_settime(tracer->alarm, 0, &(struct itimerspec){time, time}, NULL);
    tracer->alarm_is_set = nanoseconds != 0;
}

bool lc_tracer_seize(lc_tracer *tracer, pid_t tid) {
    if (!tracer->alarm_is_set) return false;
    volatile bool seized = false;
    if (sigsetjmp(tracer->out_of_seize, 0) == 0) {
        tracer->seizing = true;
        seized = ptrace(PTRACE_SEIZE, tid, 0L, (long)PTRACE_O_TRACESYSGOOD) == 0;
    }
    tracer->seizing = false;
    tracer->may_hold = true;
    return seized;
}

/* A seizure that the alarm broke off may have succeeded all the same. */
bool lc_tracer_interrupt(lc_tracer *tracer, pid_t tid) {
    if (!tracer->alarm_is_set) return false;
    lc_tracer_seize(tracer, tid);
    return ptrace(PTRACE_INTERRUPT, tid, 0L, 0L) == 0;
}

/* The thread entered a call such as epoll_wait just as it was interrupted. Such calls fail where others restart, but
   have done nothing; close alone has. After a stop of the whole process, EINTR is what the program gets without us. */
static void restart_broken_call(const lc_stop *stop) {
    const lc_stopped_thread *thread = &stop->thread;
    if (thread->call >= 0 && thread->call != SYS_close && thread->result == -EINTR)
        lc_set_call_result(stop->tid, -RESTART_UNLESS_HANDLED);
}

/* Stops are only peeked at. Collecting one would erase its signal, which would then be lost if we were killed. */
bool lc_tracer_next_stop(lc_tracer *tracer, bool wait, lc_stop *stop) {
    while (tracer->may_hold) {
        siginfo_t change = {0};
        if (waitid(P_ALL, 0, &change, OF_OUR_TRACEES | WNOWAIT | (wait ? 0 : WNOHANG)) != 0)
            tracer->may_hold = errno != ECHILD;
        if (!change.si_pid) return false;
        if (change.si_code == CLD_TRAPPED) {
            bool is_event = change.si_status >> 8 != 0, is_ours = (change.si_status & 0xff) == SIGTRAP;
            bool at_call = change.si_status == STOP_AT_CALL;
            *stop = (lc_stop){change.si_pid, is_event || at_call ? 0 : change.si_status, .at_call = at_call};
            stop->has_registers = lc_read_stopped_thread(stop->tid, &stop->thread);
            if (stop->has_registers && !at_call && (is_ours || !is_event)) restart_broken_call(stop);
            return true;
        }
        if (change.si_pid == tracer->own_child) return false;
        /* Its parent hears of its end only after us. */
        waitid(P_PID, (id_t)change.si_pid, &change, OF_OUR_TRACEES | WNOHANG);
    }
    return false;
}

bool lc_tracer_read_signal(const lc_stop *stop, siginfo_t *signal) {
    return ptrace(PTRACE_GETSIGINFO, stop->tid, 0L, signal) == 0;
}

void lc_tracer_resume(const lc_stop *stop, bool stops_at_calls) {
    ptrace(stops_at_calls ? PTRACE_SYSCALL : PTRACE_CONT, stop->tid, 0L, (long)stop->signal);
}

void lc_tracer_release(const lc_stop *stop) {
    ptrace(PTRACE_DETACH, stop->tid, 0L, (long)stop->signal);
}

void lc_tracer_free(lc_tracer *tracer) {
    if (tracer->has_alarm) timer_delete(tracer->alarm);
}
