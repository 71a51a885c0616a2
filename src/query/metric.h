/* What is known of the metrics that linecost records. The texts are static. */
#ifndef LC_QUERY_METRIC_H
#define LC_QUERY_METRIC_H

#include "model/profile.h"

typedef enum {
    LC_MEASURE_OTHER, /* from another tool's file */
    LC_MEASURE_CPU,
    LC_MEASURE_WALL,
    LC_MEASURE_ALLOC_BYTES,
    LC_MEASURE_ALLOC_COUNT,
    LC_MEASURE_LEAKED,
    LC_MEASURE_PEAK,
    LC_MEASURE_ZONE,
    LC_MEASURE_GPU,
    LC_MEASURE_ELAPSED,
    LC_MEASURE_BLOCKING,
    LC_MEASURE_COUNT,
} lc_measure;

typedef struct {
    const char *name;
    const char *flag;    /* that records it, or NULL */
    const char *phrase;  /* follows an amount of memory, or NULL */
    const char *nothing; /* the sentence for a total of 0, or NULL */
} lc_measure_words;

const lc_measure_words *lc_measure_words_for(lc_measure measure);
lc_measure lc_measure_named(const char *name);
bool lc_profile_measures(const lc_profile *profile, lc_measure measure);

/* Whether the rows are changes of either sign, so that only their sum means something. */
static inline bool lc_is_balance(lc_measure measure) {
    return measure == LC_MEASURE_LEAKED || measure == LC_MEASURE_PEAK;
}

/* Causes explain the host's time. Of bytes they would only say that each was allocated, and of a kernel how it was
   launched. Of bytes, one thing is still worth telling: that they were the compiler's, and not the program's. */
static inline bool lc_has_causes(lc_measure measure) {
    return !lc_measure_words_for(measure)->phrase && measure != LC_MEASURE_GPU;
}

#endif
