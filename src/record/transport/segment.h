/* Creates and closes the shared memory in which the agents find the session and write their records. */
#ifndef LC_RECORD_TRANSPORT_SEGMENT_H
#define LC_RECORD_TRANSPORT_SEGMENT_H

#include "base/error.h"
#include "wire/session.h"

typedef struct {
    lc_session *session;
    char variable[64]; /* LINECOST_SESSION=…, by which an agent finds it */
} lc_segment;

/* A zeroed System V segment that is private to this user, to be detached with shmdt; or NULL. */
void *lc_shared_memory_new(size_t bytes, int flags, int *id, lc_error *error);

/* Agents take the recorder for dead once the calling thread has ended or has closed the segment. */
bool lc_segment_create(lc_segment *segment, int64_t period, lc_error *error);
void lc_segment_close(lc_segment *segment);

#endif
