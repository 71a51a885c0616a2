/* Gives the profile the findings that Julia's stacks show, where enough time is at stake. docs/julia-advice.md has
 * them. */
#ifndef LC_RUNTIMES_JULIA_RECORD_ADVICE_FINDINGS_H
#define LC_RUNTIMES_JULIA_RECORD_ADVICE_FINDINGS_H

#include "model/profile.h"
#include "record/build/metrics/block_sizes.h"

/* It may be called again, and then adds only those that are new. */
void lc_julia_add_findings(lc_profile *profile, const lc_block_sizes *sizes);

#endif
