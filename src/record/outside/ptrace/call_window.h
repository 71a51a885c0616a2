/* Times the system calls that one thread makes during about a millisecond of its own code, with ptrace.

   Asking a thread to stop would make a call that is under way return early, so it is never asked. A perf event that
   fires only in user code sends it a signal instead, which stops it there and is then discarded. From that stop it is
   run from call to call, and it is let go only between two calls. A thread that sleeps meanwhile is not woken. */
#ifndef LC_RECORD_OUTSIDE_PTRACE_CALL_WINDOW_H
#define LC_RECORD_OUTSIDE_PTRACE_CALL_WINDOW_H

#include <stdatomic.h>

#include "base/array.h"
#include "record/outside/walk/walker.h"

/* The calls of one window that were made from one stack. */
typedef struct {
    size_t first_frame;
    uint32_t frame_count, leaf_flags;
    bool complete;
    uint32_t count;
    int64_t time;     /* CLOCK_MONOTONIC */
    int64_t cpu_time; /* ns, with what the two stops of each call cost the thread */
} lc_timed_calls;

/* What some windows have seen. Zeroed to start with; the caller frees the arrays. Times are ns of CPU time. */
typedef struct {
    LC_ARRAY(lc_timed_calls) calls;
    LC_ARRAY(uint64_t) frames;
    int64_t covered;       /* of the thread's */
    int64_t shortest_call; /* or 0 */
    uint32_t windows;
    uint32_t cut_windows; /* that ended early, because the calls were so many */
} lc_call_log;

/* Adds a window to the log, if the thread runs within a moment. Returns about how many ns that took from the thread, or
   -1 if it cannot be traced safely. Another thread ends it early by setting `is_cancelled`. */
int64_t lc_trace_window(lc_walker *walker, pid_t pid, pid_t tid, lc_call_log *log, const atomic_bool *is_cancelled);

#endif
