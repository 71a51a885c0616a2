/* A thread's CPU time, rebuilt from the times at which it got and left a processor, and the weight that this gives each
   of its perf samples. Pure arithmetic, in ns. A zeroed stopwatch knows nothing yet.

   Without privilege, a period that ends in the kernel gives no sample. Its time is owed until the next one. */
#ifndef LC_RECORD_OUTSIDE_STOPWATCH_H
#define LC_RECORD_OUTSIDE_STOPWATCH_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int64_t running_since; /* or 0 */
    int64_t owed;
    bool newborn; /* it began while we watched, and has had no sample */
} lc_stopwatch;

void lc_stopwatch_start(lc_stopwatch *watch, int64_t time);
void lc_stopwatch_stop(lc_stopwatch *watch, int64_t time);

/* Each returns the weight of the sample, or 0 for none. A page fault takes only the periods that were skipped. */
int64_t lc_stopwatch_on_period(lc_stopwatch *watch, int64_t time, int64_t period);
int64_t lc_stopwatch_on_fault(lc_stopwatch *watch, int64_t time, int64_t period);

#endif
