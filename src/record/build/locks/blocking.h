/* The metric `blocking`: charges each wait for a lock to the samples that other threads took meanwhile with that lock
   held. A wait that is too short to have such a sample goes to the nearest ones.

   A holder's sleep is reported up to a second late, so waits are kept for a while, and charged in batches. */
#ifndef LC_RECORD_BUILD_LOCKS_BLOCKING_H
#define LC_RECORD_BUILD_LOCKS_BLOCKING_H

#include "record/zones/zone_builder.h"
#include "wire/locks.h"

typedef struct lc_blocking lc_blocking;

/* Adds the metric. Both pointers outlive it. `period` is the ns between samples. */
lc_blocking *lc_blocking_new(lc_profile *profile, lc_samples *samples, int64_t period);
/* The zone builder writes into it, and so must be closed first. */
void lc_blocking_follow_zones(lc_blocking *blocking, lc_zone_builder *zones);
void lc_blocking_free(lc_blocking *blocking);

/* A sample of wall time. Its times, and those in `locks`, are the profile's. */
typedef struct {
    lc_sample sample;
    int64_t length; /* the ns that led up to it */
    uint64_t task;  /* or 0 */
    lc_lock_state locks;
    lc_thread_id owner; /* the row of `locks.owner`, or 0 */
    bool is_wait;
    bool has_task_locks; /* its process has a runtime whose locks show only in the stack */
    bool is_unwatched;   /* nothing says which locks it holds */
} lc_lock_sample;

void lc_blocking_add(lc_blocking *blocking, const lc_lock_sample *from);

/* Charges the waits whose holders have had time to report. Call it about once a second. With `all` it charges the rest
   too, and adds the findings. */
void lc_blocking_settle(lc_blocking *blocking, bool all);

#endif
