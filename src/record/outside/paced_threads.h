/* The threads of a process that keep step with the kernel's tick, where there are no perf events.

   The agent has only the tick to sample them by, and it finds them at the same points again and again, or never. So
   these threads alone are sampled from outside, at random moments, while the agent goes on with all else. */
#ifndef LC_RECORD_OUTSIDE_PACED_THREADS_H
#define LC_RECORD_OUTSIDE_PACED_THREADS_H

#include "os/tasks.h"
#include "wire/pace.h"

/* Zeroed to start with. */
typedef struct {
    lc_ids tids;
    int64_t exact_time, ticked_time; /* the process's two CPU clocks, when they were last compared afresh */
} lc_paced_threads;

/* Takes over the threads that the agent has asked about, and those that slip between the ticks. Forgets ended ones. */
void lc_find_paced_threads(lc_paced_threads *paced, lc_pace *pace, pid_t pid);
/* Gives them back to the agent, and leaves `paced` empty. */
void lc_release_paced_threads(lc_paced_threads *paced, lc_pace *pace);

#endif
