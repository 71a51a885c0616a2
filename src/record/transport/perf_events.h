/* The perf engine: an event for each busy thread, which signals that thread at intervals of its user time. The
   interval is drawn anew every few dozen samples, so that no program can keep step with it.

   The recorder holds the events, not the program. They cost the program no descriptor, and end with the recorder.
   A thread gets one after its timer has produced a sample, or once it is seen to run between the ticks, so threads that
   are short or idle cost nothing. */
#ifndef LC_RECORD_TRANSPORT_PERF_EVENTS_H
#define LC_RECORD_TRANSPORT_PERF_EVENTS_H

#include <sys/types.h>

#include "base/error.h"
#include "wire/session.h"

/* Says why not, and what would allow it. It opens no event, since the first on an idle machine takes up to 60 ms. */
bool lc_perf_is_allowed(lc_error *error);

/* A disabled event that sends the thread the signal every `interval` ns of its running time, if it is then in user
   code. Exec removes it. Returns its descriptor, or -1. */
int lc_perf_open_signalling(int64_t interval, pid_t tid, int signal);

typedef struct lc_perf_events lc_perf_events;

/* The session must outlive them. */
lc_perf_events *lc_perf_events_new(lc_session *session);
void lc_perf_events_free(lc_perf_events *events);

void lc_perf_events_add_process(lc_perf_events *events, uint32_t pid);
void lc_perf_events_remove_process(lc_perf_events *events, uint32_t pid);
/* Threads are known by their serial numbers. */
void lc_perf_events_add_thread(lc_perf_events *events, uint32_t thread, uint32_t tid);
void lc_perf_events_remove_thread(lc_perf_events *events, uint32_t thread);
void lc_perf_events_on_sample(lc_perf_events *events, uint32_t thread, int64_t time);

/* Closes the events of threads that have fallen silent. Returns whether the next samples should be read promptly. */
bool lc_perf_events_tend(lc_perf_events *events);

#endif
