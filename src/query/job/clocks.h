/* Puts the inputs of a merge on one clock.

   The ranks of one job lie side by side, as they ran. Hosts' clocks may differ, so ranks are aligned on the calls in
   which they all met: none can have left such a call before another entered it. Jobs, and inputs that have no rank, lie
   one after another, since a moment of one is no moment of the next.

   Show every input to lc_clocks_survey, and then to lc_clocks_place in the same order. No pointer into one is kept. */
#ifndef LC_QUERY_JOB_CLOCKS_H
#define LC_QUERY_JOB_CLOCKS_H

#include "model/profile.h"

/* From an input's times to those of the merged profile. Zeroed, it changes nothing. */
typedef struct {
    int64_t shift; /* ns */
    double drift;  /* what the input's clock lost, for each ns */
    uint32_t job;  /* from 1; or 0 for an input that has no rank */
} lc_placement;

int64_t lc_place_time(lc_placement placement, int64_t time);
/* The duration, or the time of the last sample if that is later. */
int64_t lc_length_of(const lc_profile *profile);

/* Starts zeroed. */
typedef struct {
    LC_ARRAY(struct lc_surveyed_job) jobs;
    LC_ARRAY(lc_placement) inputs; /* from the start of the first input of their job */
    lc_map members;                /* has each pair of a job and a rank */
    size_t placed;
    int64_t end;                /* of what has been laid out */
    int64_t largest_correction; /* ns */
    bool trusts_hosts;          /* some rank on another host had no meeting to be aligned on */
} lc_clocks;

void lc_clocks_survey(lc_clocks *clocks, const lc_profile *input);
lc_placement lc_clocks_place(lc_clocks *clocks, const lc_profile *input);
/* Tells what was corrected, or could not be. */
void lc_clocks_add_notes(const lc_clocks *clocks, lc_profile *merged);
void lc_clocks_free(lc_clocks *clocks);

#endif
