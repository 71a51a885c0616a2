/* The few fields of a thread's status file in /proc that decide whether the agent may sample it. Signal-safe. It makes
   only system calls that the dynamic loader makes too, so it is safe under any seccomp filter that a program loads
   under. */
#ifndef LC_WIRE_TASK_STATUS_H
#define LC_WIRE_TASK_STATUS_H

#include <stdbool.h>
#include <stdint.h>

#define LC_OWN_STATUS "/proc/thread-self/status"

typedef struct {
    bool is_runnable;
    uint64_t tracer;           /* a thread's id, or 0 */
    uint64_t filters;          /* of seccomp. Before Linux 5.9, 1 stands for any number. */
    uint64_t pending_limit;    /* `ulimit -i` */
    uint64_t pending, blocked; /* sets of signals; the first has the process's too */
} lc_status_fields;

/* If the file cannot be read, there is no tracer, no filter and no limit. */
lc_status_fields lc_read_status_fields(const char *path);

#endif
