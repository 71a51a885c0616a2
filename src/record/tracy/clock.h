/* Puts a Tracy client's ticks on the profile's clock. The rate that the client states was measured over a moment, and
   would drift from the samples by a millisecond a minute; so for a program of ours we read its clock ourselves. */
#ifndef LC_RECORD_TRACY_CLOCK_H
#define LC_RECORD_TRACY_CLOCK_H

#include "model/samples.h"
#include "record/tracy/protocol.h"

/* A tick and its time. */
typedef struct {
    uint64_t tick;
    int64_t time;
    double tick_length;
    int64_t latest; /* no tick converts to more */
} lc_tracy_scale;

enum { LC_TRACY_TIMERS = 3 };

typedef struct {
    int64_t origin;
    lc_tracy_scale first[LC_TRACY_TIMERS]; /* of each timer that a client may use */
    int timer;                             /* the client's, or -1 if we cannot read it */
    lc_tracy_scale stated;
} lc_tracy_clock;

/* Before the client starts. `origin` is the profile's time 0 on CLOCK_MONOTONIC. */
lc_tracy_clock lc_tracy_clock_start(int64_t origin);
/* Unless the client is ours, time 0 is the first that it can tell of. */
void lc_tracy_clock_meet(lc_tracy_clock *clock, const lc_tracy_welcome *welcome, bool is_ours);
/* For the ticks that have just arrived. */
lc_tracy_scale lc_tracy_clock_read(const lc_tracy_clock *clock);

static inline int64_t lc_tracy_time(const lc_tracy_scale *scale, uint64_t tick) {
    double time = (double)scale->time + (double)(int64_t)(tick - scale->tick) * scale->tick_length;
    return (int64_t)LC_MIN(LC_MAX(time, 0), (double)scale->latest);
}

#endif
