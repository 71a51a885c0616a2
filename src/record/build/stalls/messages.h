/* Decides whether the evidence makes a finding, and words it. Each function gives NULL for none, or else a message of
   evidence and cure that the caller frees. */
#ifndef LC_RECORD_BUILD_STALLS_MESSAGES_H
#define LC_RECORD_BUILD_STALLS_MESSAGES_H

#include "record/build/stalls/cures.h"
#include "record/build/stalls/hot_code.h"

/* A spot, and what is known of it and its loop. */
typedef struct {
    lc_hot_function *function;
    lc_instruction_evidence *instruction;
    const lc_source_loop *source_loop; /* or NULL */
    const lc_cures *cures;
    lc_cache_sizes caches;
} lc_finding_subject;

/* On the instruction. */
char *lc_stride_message(const lc_finding_subject *of);
char *lc_indirect_message(const lc_finding_subject *of);
char *lc_false_sharing_message(const lc_finding_subject *of);
char *lc_subnormal_message(const lc_finding_subject *of);
/* On its loop. */
char *lc_streaming_message(const lc_finding_subject *of);
char *lc_scalar_message(const lc_finding_subject *of);
char *lc_bounds_check_message(const lc_finding_subject *of);
/* On its function. */
char *lc_unoptimised_message(const lc_finding_subject *of);

#endif
