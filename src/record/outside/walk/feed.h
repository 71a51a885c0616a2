/* Writes to the session's ring the records that an agent would, for one process that is sampled from outside.

   The records are marked LC_WIRE_FROM_OUTSIDE, so its threads are never signalled. Where an agent describes the same
   process, the two share their rows in the profile. A feed serves one thread, and keeps no pointer but the session. */
#ifndef LC_RECORD_OUTSIDE_WALK_FEED_H
#define LC_RECORD_OUTSIDE_WALK_FEED_H

#include <sys/types.h>

#include "unwind/unwind.h"
#include "wire/place.h"
#include "wire/records.h"
#include "wire/session.h"

typedef struct lc_feed lc_feed;

lc_feed *lc_feed_new(lc_session *session, pid_t pid);
void lc_feed_free(lc_feed *feed);

/* Comes first, and again after each exec. It forgets all threads and code. `mark` is as in lc_wire_image. */
void lc_feed_begin_image(lc_feed *feed, uint64_t mark);

/* `bytes` is needed if `code->byte_count` is not 0. The head and the pid are filled in here. */
bool lc_feed_code(lc_feed *feed, const lc_wire_code *code, const char *path, const void *bytes);

/* The head is filled in here. */
bool lc_feed_place(lc_feed *feed, const lc_wire_place *place, const char *file);

typedef struct {
    pid_t tid;
    int64_t time, weight; /* CLOCK_MONOTONIC, and the ns that it stands for */
    uint16_t flags;
    lc_stack_trace stack;
} lc_outside_sample;

/* What the agent's note and the thread's futex add to the sample of a wait. */
typedef struct {
    lc_lock_state locks;
    uint16_t origin; /* for a stack that is not complete, the last parallel region that the thread opened */
} lc_wait_details;

/* Sends it, or counts it as lost. The thread is announced when it is new or has been renamed. */
void lc_feed_sample(lc_feed *feed, const lc_outside_sample *sample);
void lc_feed_wait(lc_feed *feed, const lc_outside_sample *sample, const lc_wait_details *details);
/* Frees what is kept for a thread that has ended. */
void lc_feed_end_thread(lc_feed *feed, pid_t tid);

#endif
