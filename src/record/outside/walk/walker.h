/* Walks the stacks of one process from outside it. This needs the right to trace the process, but never stops it.

   Code is found in /proc/PID/maps, and announced through the walker's feed when a stack first runs through it. New and
   replaced mappings are noticed, and so is exec. A walker serves one thread. The session must outlive it. */
#ifndef LC_RECORD_OUTSIDE_WALK_WALKER_H
#define LC_RECORD_OUTSIDE_WALK_WALKER_H

#include "base/error.h"
#include "record/outside/walk/feed.h"
#include "unwind/unwind.h"

typedef struct lc_walker lc_walker;

/* Announces the process. On failure errno is ESRCH if it is gone, and EPERM if it may not be read; the message then
   names the setting that refuses it. */
lc_walker *lc_walker_open(lc_session *session, pid_t pid, lc_error *error);
void lc_walker_close(lc_walker *walker);

/* For sending the samples. It is the walker's. */
lc_feed *lc_walker_feed(lc_walker *walker);

/* Starts a new image if the process has called exec, and says whether it had. Every walk does this first. */
bool lc_walker_follow_exec(lc_walker *walker);
/* Reads the mappings now. For a caller that has been told of a change, or whose process may end before its copied
   stacks are walked. */
void lc_walker_read_mappings(lc_walker *walker);

/* `copy` is the stack as it was when the registers were taken, from rsp up; a walk that needs more is not complete.
   With NULL the live memory is read, so the thread must stay where it is meanwhile.
   The frames are the walker's, and last until its next walk. */
lc_stack_trace lc_walker_walk(lc_walker *walker, const lc_registers *registers, const lc_memory_window *copy);

#endif
