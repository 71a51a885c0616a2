/* From the address at which a sample landed to the instruction that held the processor up.

   An interrupt lets the oldest instruction finish, so a sample lands on the instruction after the slow one. That is
   called skid. After a mispredicted jump it lands one further still: the first instruction on the right path is the
   one that the processor waits for, while it fills its pipeline again. docs/attribution.md has the rules. */
#ifndef LC_MACHINE_SKID_H
#define LC_MACHINE_SKID_H

#include "machine/flow_graph.h"

typedef struct {
    uint64_t offset; /* of the instruction that was to run next */
    uint32_t flags;  /* the processor's */
    bool in_kernel;
} lc_interruption;

/* A sample at the very start of a function may belong to the call that led there. */
typedef enum { LC_BLAME_NO_CALL, LC_BLAME_COMPUTED_CALL, LC_BLAME_ANY_CALL } lc_call_blame;

typedef struct {
    uint64_t offset; /* where the sample landed, if the code tells nothing better */
    lc_call_blame call;
    /* If the sample may come from a misprediction: the jump, and the instruction that it led to. */
    bool follows_jump;
    lc_jump jump;
} lc_stall;

/* Call it once for each sample: the counts that it keeps in the graph are evidence for later samples. */
lc_stall lc_undo_skid(lc_flow_graph *graph, lc_interruption at);

#endif
