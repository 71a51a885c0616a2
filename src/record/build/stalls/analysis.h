/* Takes each sample of running code through the analysis of stalls: its cause, its loops, and its instructions. */
#ifndef LC_RECORD_BUILD_STALLS_ANALYSIS_H
#define LC_RECORD_BUILD_STALLS_ANALYSIS_H

#include "record/build/image.h"
#include "record/build/stalls/hot_code.h"

/* For a profile that is recorded on this machine. */
lc_hot_code lc_hot_code_new(lc_profile *profile);

/* For the sample whose stack the thread has just followed, which weighs so many ns. Returns that stack, with the stall
   in the flags of its innermost frame if one is found. */
lc_stack_id lc_analyse_sample(lc_hot_code *hot, lc_image *in, lc_followed_thread *of, const lc_wire_sample *record,
                              lc_stack_id stack, double weight);

#endif
