/* The findings on threads: `serial`, `imbalance`, `oversubscribed` and `small-region`. docs/parallel.md has the rules.
 */
#ifndef LC_RECORD_BUILD_PARALLEL_FINDINGS_H
#define LC_RECORD_BUILD_PARALLEL_FINDINGS_H

#include "record/build/parallel/tally.h"

/* For a tally that is finished. It also sets `is_parallel` in the profile's info. */
void lc_add_parallel_findings(const lc_parallel_tally *tally, lc_profile *profile);

#endif
