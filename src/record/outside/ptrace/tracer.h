/* Stops threads of other processes for a moment each, with ptrace. All calls come from one thread, which has no
   children of its own.

   A thread is traced only from lc_tracer_interrupt or lc_tracer_seize to lc_tracer_release. For the rest of the time
   the kernel treats its signals, stops, clones and execs as anyone's. If we die in between, the kernel lets it go, with
   any signal that it was about to take. */
#ifndef LC_RECORD_OUTSIDE_PTRACE_TRACER_H
#define LC_RECORD_OUTSIDE_PTRACE_TRACER_H

#include <setjmp.h>
#include <signal.h>
#include <time.h>

#include "arch/stopped.h"
#include "base/array.h"
#include "base/error.h"
#include "os/clock.h"
#include "record/outside/ptrace/transfer.h"

/* How long a transfer that is being completed is waited for, once its tracer has no other reason to stay. */
#define LC_LONGEST_TRANSFER (10 * LC_SECOND)

/* Zeroed to start with, and never moved. */
typedef struct {
    pid_t own_child; /* whose end is for another thread to collect; or 0 */
    bool has_alarm, alarm_is_set;
    bool may_hold; /* false only if no thread is traced */
    timer_t alarm;
    sigjmp_buf out_of_seize;
    volatile sig_atomic_t seizing;
    LC_ARRAY(lc_transfer) transfers; /* that stops have cut short, and that are being completed */
    bool abandons_transfers;
    uint64_t abandoned_transfers;
} lc_tracer;

typedef struct {
    pid_t tid;
    int signal;   /* that it was about to take, or 0 */
    bool at_call; /* on its way into or out of a system call */
    bool has_registers;
    bool of_process;    /* the whole process has been suspended */
    bool ends_transfer; /* the one that lc_tracer_let_go began */
    lc_stopped_thread thread;
} lc_stop;

/* Says why the process cannot be traced, given that its memory can be read. Any thread may call it. */
bool lc_can_trace(pid_t pid, lc_error *error);

/* Makes the calls below return by that time from now, and as often thereafter; or with 0, no longer. */
void lc_tracer_set_alarm(lc_tracer *tracer, int64_t nanoseconds);
/* Traces a thread without disturbing it. It stops at its next signal. */
bool lc_tracer_seize(lc_tracer *tracer, pid_t tid);
/* Asks a running thread to stop. */
bool lc_tracer_interrupt(lc_tracer *tracer, pid_t tid);
/* A thread that has stopped, which must be released before the next call. A call of its that the stop broke off will
   start again. */
bool lc_tracer_next_stop(lc_tracer *tracer, bool wait, lc_stop *stop);
/* Whether the thread's call was waiting, and has been woken by a stop or a signal before it was done. */
bool lc_was_broken_off(const lc_stopped_thread *thread);

bool lc_tracer_read_signal(const lc_stop *stop, siginfo_t *signal);
/* In place of releasing it: the thread runs on until its next signal, or also until it enters or leaves a call. */
void lc_tracer_resume(const lc_stop *stop, bool stops_at_calls);
void lc_tracer_release(const lc_stop *stop);
/* Releases a thread that was interrupted, and undoes what that did to its call. True if the thread stays traced, to
   complete a transfer: it then stops once more, at the end of that. */
bool lc_tracer_let_go(lc_tracer *tracer, const lc_stop *stop);
/* Ends the transfers that are being completed, with the bytes that they have moved. Their stops must be collected. */
void lc_tracer_abandon_transfers(lc_tracer *tracer);
void lc_tracer_free(lc_tracer *tracer);

#endif
