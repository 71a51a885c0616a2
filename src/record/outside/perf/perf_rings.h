/* The kernel's perf rings, one for each processor however many threads write to them, read as one stream in order of
   time. Every record must end with its pid, tid and time, or be a sample that starts with them. */
#ifndef LC_RECORD_OUTSIDE_PERF_PERF_RINGS_H
#define LC_RECORD_OUTSIDE_PERF_PERF_RINGS_H

#include <linux/perf_event.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/array.h"
#include "base/error.h"

typedef struct {
    uint32_t pid, tid;
    int64_t time;
} lc_perf_stamp;

typedef LC_ARRAY(int) lc_descriptors;
typedef struct lc_perf_rings lc_perf_rings;

/* The rings are as large as the limits on locked memory allow. */
lc_perf_rings *lc_perf_rings_open(lc_error *error);
void lc_perf_rings_close(lc_perf_rings *rings);
/* The size of each. */
size_t lc_perf_rings_bytes(const lc_perf_rings *rings);

/* Opens the event for a thread on every processor, and adds the descriptors to the caller's. On failure errno tells. */
bool lc_perf_rings_add_event(lc_perf_rings *rings, struct perf_event_attr event, pid_t tid, lc_descriptors *opened);

/* Returns early if a ring is filling. */
void lc_perf_rings_wait(lc_perf_rings *rings, int milliseconds);
/* The oldest record from before that time, or NULL. It lasts until the next call. */
const struct perf_event_header *lc_perf_rings_next(lc_perf_rings *rings, int64_t before, lc_perf_stamp *stamp);

#endif
