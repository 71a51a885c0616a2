/* Finds the threads that have an agent and use CPU time, but have no perf event. A thread that always runs between two
   of the kernel's ticks, as a paced loop can, sends no sample by which to be known.

   The agent's threads are those for which /proc/PID/timers lists its timer. A kernel without that file shows none. */
#ifndef LC_RECORD_TRANSPORT_MISSED_THREADS_H
#define LC_RECORD_TRANSPORT_MISSED_THREADS_H

#include "base/map.h"
#include "os/tasks.h"

/* Zeroed to start with. */
typedef struct {
    lc_ids added, known; /* processes. Those added since the last look wait for the next, since most are short. */
    lc_map used_before;  /* by tid: its CPU time in ms, plus one, when it was first seen without an event */
    int64_t next_look_at;
} lc_missed_threads;

typedef struct {
    bool (*has_event)(void *context, pid_t tid);
    void (*on_missed)(void *context, pid_t pid, pid_t tid);
    void *context;
} lc_missed_visitor;

void lc_missed_threads_add_process(lc_missed_threads *missed, pid_t pid);
/* It does nothing if the last look was costly and recent. */
void lc_missed_threads_look(lc_missed_threads *missed, const lc_missed_visitor *visitor);
void lc_missed_threads_free(lc_missed_threads *missed);

/* Whether an agent samples the thread now, and the thread lets the signal through. */
bool lc_thread_awaits_samples(pid_t pid, pid_t tid);

#endif
