/* How long the program's threads have queued for a processor, and how many cores they may use. The kernel knows both
   while a thread lives, so the threads that have had samples lately are looked at a few times a second. */
#ifndef LC_RECORD_BUILD_METRICS_QUEUEING_H
#define LC_RECORD_BUILD_METRICS_QUEUEING_H

#include <sched.h>

#include "model/profile.h"

typedef struct {
    int64_t queued; /* by the kernel's count, at the last look */
    bool is_listed; /* for the next look */
} lc_queueing_thread;

/* Zeroed to start with. */
typedef struct {
    LC_ARRAY(lc_queueing_thread) threads; /* by row of the profile */
    LC_ARRAY(lc_thread_id) listed;
    cpu_set_t cores;
    int64_t looked_at;
} lc_queueing;

/* For each CPU sample of a thread whose ids are valid here. */
void lc_queueing_add_sample(lc_queueing *queueing, lc_thread_id thread);
/* Brings `queued` and `cores` in the profile's info up to date, unless it has done so a moment ago. `time` is in ns
   since the recording began. */
void lc_queueing_look(lc_queueing *queueing, lc_profile *profile, int64_t time);
void lc_queueing_free(lc_queueing *queueing);

#endif
