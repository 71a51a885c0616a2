/* A thread's CPU time, rebuilt from the times at which it got and left a processor, and the weight that this gives each
   of its perf samples. Pure arithmetic, in ns. A zeroed stopwatch knows nothing yet.

   Without privilege, a period that ends in the kernel gives no sample. Its time is kept apart, for a page
   fault or for the tracer of system calls to place. */
#ifndef LC_RECORD_OUTSIDE_PERF_STOPWATCH_H
#define LC_RECORD_OUTSIDE_PERF_STOPWATCH_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int64_t running_since; /* or 0 */
    int64_t owed;          /* since the last sample */
    int64_t in_kernel;     /* of earlier periods; it can be a little below 0, since each processor counts its own */
    int64_t cut_off;       /* the part of `owed` that was in a period that was broken off */
    int64_t faulted_at;    /* the time of the last sample of a page fault */
    bool newborn;          /* it began while we watched, and has had no sample */
} lc_stopwatch;

void lc_stopwatch_start(lc_stopwatch *watch, int64_t time);
void lc_stopwatch_stop(lc_stopwatch *watch, int64_t time);

/* Each returns the weight of the sample, or 0 for none. The first is for an event that samples the kernel too. */
int64_t lc_stopwatch_on_period(lc_stopwatch *watch, int64_t time, int64_t period);
int64_t lc_stopwatch_on_user_period(lc_stopwatch *watch, int64_t time, int64_t period);
int64_t lc_stopwatch_on_fault(lc_stopwatch *watch, int64_t time, int64_t period);
/* The period under way was broken off, and another has begun. */
void lc_stopwatch_on_restart(lc_stopwatch *watch, int64_t period);
/* The time in the kernel that no page fault has taken, once there is enough to be sure of; or 0. */
int64_t lc_stopwatch_take_kernel_time(lc_stopwatch *watch, int64_t period);

#endif
