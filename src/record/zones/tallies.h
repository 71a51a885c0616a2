/* The metric `zone`: the time and the number of zones in each context. It has a row for each context and slice of time,
   however many zones fall in it. Times are the profile's, in ns. */
#ifndef LC_RECORD_ZONES_TALLIES_H
#define LC_RECORD_ZONES_TALLIES_H

#include "model/profile.h"
#include "os/clock.h"

#define LC_TALLY_SLICE (20 * LC_MILLISECOND)

typedef struct {
    int64_t since, time;
    uint32_t count;
    bool is_listed;
} lc_tally;

typedef struct {
    lc_profile *profile;
    lc_samples *samples;
    lc_metric_id metric;
    LC_ARRAY(lc_tally) by_context;
    LC_ARRAY(lc_context_id) listed; /* those that may hold something unwritten */
} lc_tallies;

/* Both outlive the tallies. */
lc_tallies lc_tallies_for(lc_profile *profile, lc_samples *samples);
void lc_tallies_free(lc_tallies *tallies);

/* Comes before anything is counted in that context. */
static inline void lc_tallies_expect(lc_tallies *tallies, lc_context_id context) {
    LC_EXTEND(tallies->by_context, (size_t)context + 1);
}

static inline void lc_tally_zone(lc_tallies *tallies, lc_context_id context) {
    tallies->by_context.items[context].count++;
}

void lc_tally_time_in_slices(lc_tallies *tallies, lc_context_id context, int64_t from, int64_t to);

/* A tally that holds time is listed. */
static inline void lc_tally_time(lc_tallies *tallies, lc_context_id context, int64_t from, int64_t to) {
    lc_tally *sum = &tallies->by_context.items[context];
    if (sum->time && from >= sum->since && to - sum->since < LC_TALLY_SLICE)
        sum->time += to - from;
    else
        lc_tally_time_in_slices(tallies, context, from, to);
}

/* Writes the slices that are over at this time. */
void lc_tallies_settle(lc_tallies *tallies, int64_t time);

#endif
