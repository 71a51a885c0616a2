/* What the samples in one function, and the looks ahead from them, have shown of its instructions and loops. */
#ifndef LC_MACHINE_STALLS_EVIDENCE_H
#define LC_MACHINE_STALLS_EVIDENCE_H

#include "machine/loop_body.h"
#include "machine/stalls/footprint.h"
#include "machine/stalls/lookahead.h"
#include "machine/stalls/sampled_moves.h"

/* In bytes. */
typedef struct {
    uint64_t own;    /* the largest cache that a core has to itself */
    uint64_t shared; /* what a core can expect of the last level */
} lc_cache_sizes;

/* How an instruction's address moves from one round to the next. */
typedef enum {
    LC_ACCESS_UNKNOWN,
    LC_ACCESS_FIXED,
    LC_ACCESS_DENSE,     /* by equal steps, and the loop uses every byte */
    LC_ACCESS_NEARBY,    /* in any other way that keeps to cached or prefetched lines */
    LC_ACCESS_STRIDED,   /* by equal steps, to a new line each time, of which the loop uses little */
    LC_ACCESS_SCATTERED, /* with no rule, and far */
    LC_ACCESS_KINDS
} lc_access_kind;

/* Each look ahead that can tell has one vote. */
typedef struct {
    uint32_t yes, all;
} lc_votes;

static inline void lc_vote(lc_votes *votes, bool yes) {
    votes->yes += yes;
    votes->all++;
}

static inline bool lc_most_agree(lc_votes votes) {
    return 2 * votes.yes > votes.all;
}

typedef struct {
    uint32_t offset;
    lc_loop_number loop;
    uint32_t samples;
    uint32_t subnormal_samples, contended_samples;

    uint32_t access_votes[LC_ACCESS_KINDS];
    int64_t step;       /* in bytes: the one that most looks agree on */
    uint32_t step_lead; /* by so many */
    int64_t last_step;
    lc_votes keeps_step;        /* from one look to the next */
    int64_t stride;             /* of a strided access: the step in the loop as it was written */
    uint32_t bytes_used;        /* of each cache line */
    lc_votes streams;           /* it goes on through memory, and does not come back to a small block */
    lc_votes from_load, chased; /* its address is loaded; and by a load whose own address is its last result */
    bool is_written;            /* the loop stores to what it reads */
    lc_address_sample addresses;
    lc_sampled_moves moves; /* where looks cannot follow it */

    uint32_t fed_by;   /* one more than the offset of the load whose data it works on; or 0 */
    lc_votes on_chain; /* the loop waits for a chain of results, and this is part of it or needs it */

    uint32_t decides; /* of a load: one more than the offset of a mispredicted jump that tests its data; or 0 */

    /* Of a jump. */
    uint32_t landings, first_target, landings_on_first;
    lc_votes erratic;
} lc_instruction_evidence;

typedef struct {
    uint32_t samples, sampled_instructions;
    uint32_t subnormal_samples, contended_samples;
    uint32_t looks, next_look; /* the count of `own_samples` at which one is due */
    uint32_t own_samples;      /* of the thread that is followed */
    uint64_t working_set;      /* the bytes that all loops went through, about the time of its latest look */
    double cycles_per_round;   /* if nothing misses the cache */
    lc_votes is_short, depends_on_stores, exit_depends_on_data;
    lc_votes waits_for_chain;
    lc_votes chain_divides;  /* if it waits for a chain: most of that is division */
    lc_votes is_elementwise; /* its addresses are dense or fixed, and some are dense unless it only adds up */
    lc_offsets accesses;     /* its instructions that use memory */
    bool is_streaming;       /* it waits for the arrays that it goes through in order */
    bool misses_cache;       /* at one of its accesses */
    bool stores_in_place;    /* each round stores to one address that is not on the stack */
    bool is_contended;       /* and another thread to the same cache line */
    int64_t probed_at;       /* for that */
    lc_loop_body *body;      /* NULL until it is needed */
} lc_loop_evidence;

typedef struct {
    lc_flow_graph *graph;         /* borrowed */
    const lc_loop_forest *forest; /* the graph's */
    lc_loop_evidence *loops;      /* by number; 0 stands for the code outside them */
    size_t loop_count;            /* kept here, so that the graph may be freed first */
    lc_instruction_cache cache;
    LC_ARRAY(lc_instruction_evidence *) instructions;
    lc_map by_offset; /* an index, plus one */
    /* Addresses come from one thread at a time, because each has a cache of its own. */
    uint32_t thread;
    int64_t thread_seen_at;
} lc_function_evidence;

lc_function_evidence lc_function_evidence_new(lc_flow_graph *graph);
void lc_function_evidence_free(lc_function_evidence *function);

/* It is added if it is new, and never moves. */
lc_instruction_evidence *lc_evidence_at(lc_function_evidence *function, uint32_t offset);
const lc_loop_body *lc_body_of(lc_function_evidence *function, lc_loop_number loop);

/* The kind that has over half of the votes, or else the one that the samples show, or LC_ACCESS_UNKNOWN. */
lc_access_kind lc_access_of(const lc_instruction_evidence *instruction);

#endif
