/* The perf engine: an event for each busy thread, which signals that thread every period of its user time.

   The recorder holds the events, not the program. They cost the program no descriptor, and end with the recorder.
   A thread gets one after its timer has produced a sample, so threads that are short or idle cost nothing. */
#ifndef LC_RECORD_PERF_EVENTS_H
#define LC_RECORD_PERF_EVENTS_H

#include <stdint.h>

#include "base/error.h"

/* Says why not, and what would allow it. It opens no event, since the first on an idle machine takes up to 60 ms. */
bool lc_perf_is_allowed(lc_error *error);

typedef struct lc_perf_events lc_perf_events;

lc_perf_events *lc_perf_events_new(int64_t period);
void lc_perf_events_free(lc_perf_events *events);

/* Threads are known by their serial numbers. */
void lc_perf_events_add_thread(lc_perf_events *events, uint32_t thread, uint32_t tid);
void lc_perf_events_remove_thread(lc_perf_events *events, uint32_t thread);
void lc_perf_events_on_sample(lc_perf_events *events, uint32_t thread, int64_t time);

/* Closes the events of threads that have fallen silent. Returns whether the next samples should be read promptly. */
bool lc_perf_events_tend(lc_perf_events *events);

#endif
