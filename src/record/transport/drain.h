/* The thread that empties the ring. Naming an address can take a second, which the ring could not hold, so this thread
   does only what cannot wait: it checks and copies records, opens the files that they name, and tends the perf events.
 */
#ifndef LC_RECORD_TRANSPORT_DRAIN_H
#define LC_RECORD_TRANSPORT_DRAIN_H

#include "base/buffer.h"
#include "record/zones/lanes.h"
#include "wire/records.h"
#include "wire/session.h"

/* A record follows each of these. Its size suits its type, and its texts are terminated. */
typedef struct {
    uint32_t size;
    int fd; /* for LC_CODE_FILE, the taker's to close; otherwise, or if the file is gone, -1 */
} lc_drained;

typedef struct {
    lc_buffer records;
    uint32_t flush_asked; /* the session's, before the last of these records was read */
    int64_t zones_until;  /* CLOCK_MONOTONIC: every zone event before it has been read */
    bool damaged;         /* the program wrote over the ring */
    bool last;
} lc_batch;

typedef struct lc_drain lc_drain;

/* The session and the lanes, which may be NULL, must outlive the drain. NULL if no thread can be started. */
lc_drain *lc_drain_start(lc_session *session, lc_lane_reader *lanes, bool use_perf);
/* Has the thread read what is left, and mark that batch as the last. */
void lc_drain_stop(lc_drain *drain);
/* Swaps `batch` for all that has been read since the last call. It waits for the next reading, a moment at most. */
void lc_drain_take(lc_drain *drain, lc_batch *batch);
/* After the last batch. */
void lc_drain_free(lc_drain *drain);

#endif
