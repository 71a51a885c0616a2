/* The kinds of finding in machine code. Each decides whether the evidence makes one, and words it. */
#ifndef LC_RECORD_BUILD_STALLS_MESSAGES_H
#define LC_RECORD_BUILD_STALLS_MESSAGES_H

#include "record/build/stalls/cures.h"
#include "record/build/stalls/hot_code.h"

/* A spot, and what is known of it and its loop. */
typedef struct {
    lc_function_evidence *code;
    lc_instruction_evidence *instruction;
    const lc_loop_evidence *loop;
    const lc_hot_loop *hot_loop;
    const lc_source_loop *source_loop; /* or NULL */
    const lc_cures *cures;
    lc_cache_sizes caches;
    bool is_in_library;       /* the instruction is a library's, which was inlined into the line or is called from it */
    bool subnormals_are_slow; /* on this processor */
} lc_finding_subject;

/* What gets one finding, under its costliest line. */
typedef enum { LC_FOR_LINE, LC_FOR_LOOP, LC_FOR_PROGRAM } lc_finding_scope;

typedef struct {
    const char *name;
    bool (*applies)(const lc_finding_subject *of);
    char *(*message)(
        const lc_finding_subject *of); /* the evidence and the cure, where it applies; the caller frees it */
    lc_finding_scope scope;
    bool is_about_memory; /* only the time that waited for memory is at stake */
} lc_finding_rule;

extern const lc_finding_rule lc_unoptimised_finding, lc_stride_finding, lc_indirect_finding, lc_streaming_finding,
    lc_false_sharing_finding, lc_subnormal_finding;
/* These are in vector_messages.c. */
extern const lc_finding_rule lc_scalar_finding, lc_bounds_check_finding;

#endif
