/* The finding `contention`: under a line that waited long for a lock, the lines that the lock's holders ran. */
#ifndef LC_RECORD_BUILD_LOCKS_CONTENTION_H
#define LC_RECORD_BUILD_LOCKS_CONTENTION_H

#include "model/profile.h"

typedef struct {
    uint64_t place; /* a file and a line; or 0 for none of the user's */
    double time;
} lc_holding_line;

typedef struct {
    uint64_t place;
    double time;
    bool is_reported;
    LC_ARRAY(lc_holding_line) holders;
} lc_waiting_line;

/* Zeroed to start with. */
typedef struct {
    LC_ARRAY(lc_waiting_line) lines;
    lc_map line_rows, holder_rows; /* by a place, and by a hash of two: an index, plus one */
} lc_contention;

/* Either frame may be 0. `time` is in ns. */
void lc_contention_add(lc_contention *contention, const lc_profile *profile, lc_frame_id waiter, lc_frame_id holder,
                       double time);
/* Each line gets its finding once, when its waits are first a notable part of the run's `duration`. */
void lc_add_contention_findings(lc_contention *contention, lc_profile *profile, int64_t duration);
void lc_contention_free(lc_contention *contention);

#endif
