/* How well a profile was recorded. These figures are of the whole profile, whatever a query selects. */
#ifndef LC_QUERY_QUALITY_H
#define LC_QUERY_QUALITY_H

#include "query/selection.h"

typedef struct {
    uint64_t samples;     /* of CPU time, unless the profile has no such metric */
    uint64_t truncated;   /* samples whose stack did not reach its root */
    double sampled_cpu;   /* ns */
    double uncovered_cpu; /* ns that the kernel counted and no sample covers */
    double rate;          /* samples for each second of CPU time; 0 if that is not known */
    double metric_totals[LC_MAX_METRICS];
} lc_quality;

lc_quality lc_measure_quality(const lc_profile *profile);

/* The binary that has the most cost with no line of source to show for it. */
typedef struct {
    lc_string binary;
    double cost;
    bool installed;
} lc_blind_spot;

/* Library code is no blind spot while my lines pay for it. */
lc_blind_spot lc_find_blind_spot(const lc_selection *selection);

#endif
