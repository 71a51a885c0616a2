/* The threads and children of another process, and what the scheduler says of each thread. */
#ifndef LC_OS_TASKS_H
#define LC_OS_TASKS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/array.h"

typedef LC_ARRAY(pid_t) lc_ids;

/* Both replace what `ids` held. It is empty if the process is gone. */
void lc_list_threads(pid_t pid, lc_ids *ids);
void lc_list_children(pid_t pid, lc_ids *ids);

/* The start of /proc/PID/task/TID/NAME, terminated. Returns its length, which is 0 if it cannot be read. */
size_t lc_read_task_file(pid_t pid, pid_t tid, const char *name, char *text, size_t size);

typedef struct {
    int64_t cpu_time; /* ns; up to a tick behind while the thread is on a processor */
    int64_t queued;   /* ns spent ready to run; it grows only when the thread gets a processor */
    uint64_t turns;   /* how often it has been given a processor */
} lc_schedule;

/* From the text of its `schedstat` file. */
lc_schedule lc_parse_schedule(const char *text);
bool lc_read_schedule(pid_t pid, pid_t tid, lc_schedule *schedule);

typedef struct {
    char state; /* R also while it waits for a processor */
    pid_t process, tracer;
    uint64_t sleeps;          /* how often it has given up its processor */
    uint64_t preemptions;     /* how often that was taken from it */
    uint64_t blocked, caught; /* sets of signals */
} lc_task_status;

static inline bool lc_has_signal(uint64_t set, int signal) {
    return set >> (signal - 1) & 1;
}

bool lc_read_task_status(pid_t pid, pid_t tid, lc_task_status *status);

/* Asks that the calling thread's sleeps end on time, and that it then gets a processor at once, even on a busy machine.
   The second needs Linux 6.12, where a thread with a short time slice goes before those with longer ones. */
void lc_ask_for_prompt_wakeups(void);

/* Moves the calling thread to another of its processors, if there is one. It stays
   off this one until it calls again. */
void lc_leave_processor(void);

#endif
