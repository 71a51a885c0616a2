#include "record/outside/ptrace/tracer.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "os/clock.h"
#include "os/tasks.h"
#include "record/outside/ptrace/privileged_exec.h"
#include "wire/records.h"
#include "wire/task_status.h"

/* The kernel's ERESTARTNOHAND: start the call again, unless a handler of the program's runs first. */
enum { RESTART_UNLESS_HANDLED = 514 };
/* Its other codes for a call that is to start again. With the last, the thread goes on in restart_syscall. */
enum { FIRST_RESTART = 512, RESTART_BY_BLOCK = 516 };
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

static lc_status_fields status_of(const lc_stop *stop) {
    char path[64];
    (void)snprintf(path, sizeof path, "/proc/%d/status", stop->tid);
    return lc_read_status_fields(path);
}

bool lc_was_broken_off(const lc_stopped_thread *thread) {
    return thread->call >= 0 &&
           (thread->result == -EINTR || (thread->result <= -FIRST_RESTART && thread->result >= -RESTART_BY_BLOCK));
}

/* The thread entered a call such as epoll_wait just as it was interrupted. Such calls fail where others restart, but
   have done nothing; close alone has. After a stop of the whole process, EINTR is what the program gets without us. */
static void restart_broken_call(const lc_stop *stop) {
    const lc_stopped_thread *thread = &stop->thread;
    if (thread->call >= 0 && thread->call != SYS_close && thread->result == -EINTR)
        lc_set_call_result(stop->tid, -RESTART_UNLESS_HANDLED);
    /* A seccomp filter may forbid restart_syscall. The thread had only just begun its wait, so it can begin anew. */
    if (thread->call < 0 || thread->call == SYS_restart_syscall || thread->result != -RESTART_BY_BLOCK) return;
    if (status_of(stop).filters > lc_read_status_fields(LC_OWN_STATUS).filters)
        lc_set_call_result(stop->tid, -RESTART_UNLESS_HANDLED);
}

/* An agent's sample comes as a thread leaves the kernel, and so never cuts a call short. */
static bool is_agents_sample(const lc_stop *stop) {
    siginfo_t signal;
    return stop->signal == LC_SAMPLE_SIGNAL && lc_tracer_read_signal(stop, &signal) &&
           (signal.si_code == SI_TIMER || signal.si_code == POLL_IN);
}

/* A call that we broke off fails with EINTR if a handler runs before it starts again. A tick during the call has left
   a signal for the agent's handler, so the thread is run on to that signal's stop, where it is dropped. True if the
   thread has been resumed for that. */
static bool holds_off_sample(lc_stop *stop) {
    if (!stop->has_registers || stop->at_call || stop->of_process || !lc_was_broken_off(&stop->thread)) return false;
    if (is_agents_sample(stop)) {
        stop->signal = 0;
        return false;
    }
    if (stop->signal) return false;
    lc_status_fields status = status_of(stop);
    if (!lc_has_signal(status.pending & ~status.blocked, LC_SAMPLE_SIGNAL)) return false;
    lc_tracer_resume(stop, true);
    return true;
}

/* No handler may run between two pieces, so a sample is dropped. */
static void resume_transfer(lc_tracer *tracer, const lc_transfer *transfer, const lc_stop *stop) {
    LC_PUSH(tracer->transfers, *transfer);
    lc_tracer_resume(&(lc_stop){.tid = stop->tid, .signal = is_agents_sample(stop) ? 0 : stop->signal}, true);
}

/* Whether the call would have returned here without us. A traced thread also stops for the signals that it ignores. */
static bool is_programs_own(const lc_stop *stop) {
    lc_task_status status;
    if (!stop->signal || is_agents_sample(stop)) return stop->of_process;
    return !lc_read_task_status(stop->tid, stop->tid, &status) || lc_has_signal(status.caught, stop->signal);
}

/* False once the transfer is over. */
static bool advance(const lc_tracer *tracer, lc_transfer *transfer, const lc_stop *stop) {
    if (is_programs_own(stop) || (tracer->abandons_transfers && !transfer->is_in_call)) return false;
    if (!stop->at_call) return true;
    transfer->is_in_call = !transfer->is_in_call;
    if (transfer->is_in_call) return true;
    long result = stop->thread.result;
    bool met_signal = lc_was_broken_off(&stop->thread);
    if (result > 0) lc_transfer_count_piece(transfer, (uint64_t)result);
    return (result > 0 || met_signal) && !tracer->abandons_transfers && lc_transfer_prepare_piece(transfer);
}

/* Takes the thread's transfer off the list. */
static bool take_transfer(lc_tracer *tracer, pid_t tid, lc_transfer *transfer) {
    for (size_t i = 0; i < tracer->transfers.count; i++) {
        if (tracer->transfers.items[i].tid != tid) continue;
        *transfer = tracer->transfers.items[i];
        tracer->transfers.items[i] = tracer->transfers.items[--tracer->transfers.count];
        return true;
    }
    return false;
}

/* True if the stop was a step of a transfer, and the thread has been resumed. */
static bool carries_on(lc_tracer *tracer, lc_stop *stop) {
    lc_transfer transfer;
    if (!take_transfer(tracer, stop->tid, &transfer) || !lc_is_at_call(stop->tid, &transfer.call)) return false;
    if (advance(tracer, &transfer, stop)) {
        resume_transfer(tracer, &transfer, stop);
        return true;
    }
    lc_transfer_finish(&transfer);
    tracer->abandoned_transfers += tracer->abandons_transfers && transfer.done < transfer.wanted;
    stop->has_registers = lc_read_stopped_thread(stop->tid, &stop->thread);
    stop->ends_transfer = true;
    return false;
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
            stop->of_process = is_event && !is_ours;
            if (carries_on(tracer, stop)) continue;
            if (stop->has_registers && !at_call && (is_ours || !is_event)) restart_broken_call(stop);
            if (holds_off_sample(stop)) continue;
            return true;
        }
        take_transfer(tracer, change.si_pid, &(lc_transfer){0});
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

bool lc_tracer_let_go(lc_tracer *tracer, const lc_stop *stop) {
    long call = stop->has_registers && !stop->ends_transfer ? stop->thread.call : -1;
    lc_transfer transfer;
    if (lc_is_transfer(call) && !is_programs_own(stop) && lc_find_cut_transfer(stop->tid, &transfer) &&
        lc_transfer_prepare_piece(&transfer)) {
        if (!tracer->transfers.count) tracer->abandons_transfers = false;
        resume_transfer(tracer, &transfer, stop);
        return true;
    }
    if ((call == SYS_execve || call == SYS_execveat) && stop->thread.result == 0 && geteuid() != 0)
        lc_repeat_privileged_exec(stop->tid);
    lc_tracer_release(stop);
    return false;
}

void lc_tracer_abandon_transfers(lc_tracer *tracer) {
    tracer->abandons_transfers = true;
    for (size_t i = 0; i < tracer->transfers.count; i++)
        ptrace(PTRACE_INTERRUPT, tracer->transfers.items[i].tid, 0L, 0L);
}

void lc_tracer_free(lc_tracer *tracer) {
    LC_ARRAY_FREE(tracer->transfers);
    if (tracer->has_alarm) timer_delete(tracer->alarm);
}
