/* The recorder's thread behind --wall. It finds every thread of a recording, and looks at each at random times. */
#ifndef LC_RECORD_OUTSIDE_WAITS_WAITS_H
#define LC_RECORD_OUTSIDE_WAITS_WAITS_H

#include <sys/types.h>

#include "record/transport/segment.h"

typedef struct lc_waits lc_waits;

/* Watches a process and its descendants. The segment must outlive it. */
lc_waits *lc_waits_start(const lc_segment *segment, pid_t pid);
/* Frees it once all is in the ring. Returns a note on what could not be watched, which the caller frees; or NULL. */
char *lc_waits_end(lc_waits *waits);

#endif
