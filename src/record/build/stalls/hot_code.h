/* What the parts of this folder share: the functions that samples have landed in, and what each place has cost. */
#ifndef LC_RECORD_BUILD_STALLS_HOT_CODE_H
#define LC_RECORD_BUILD_STALLS_HOT_CODE_H

#include "machine/stalls/diagnosis.h"
#include "record/build/stacks/address_space.h"

/* A loop of the machine code. */
typedef struct {
    bool is_placed;       /* in the source, if it has a place there */
    uint32_t source_loop; /* an index, plus one; or 0 */

    bool has_obstacles; /* the next three have been looked for */
    uint32_t bounds_checks, other_exits;
    const char *callees[LC_MOST_LOOP_CALLS]; /* for the calls of its body: the profile's, or NULL */

    double cost, system_cost; /* ns: with what it calls; and of its own instructions' page faults */
} lc_hot_loop;

typedef struct {
    lc_function_evidence evidence; /* with no loops until lc_loops_of_function is called */
    lc_hot_loop *loops;            /* by number */
    uint32_t samples;
    bool is_judged; /* the next two are set */
    bool is_diagnosed, is_unoptimised;
    lc_map listed; /* the offsets of its instructions that the profile has */
} lc_hot_function;

/* An instruction, as reached from one line of the user's. */
typedef struct {
    lc_hot_function *function;
    uint32_t offset;
    lc_frame_id line;   /* or 0 */
    bool is_in_library; /* and not in that line's own code */
    uint32_t samples;
    double cost, memory_cost; /* ns */
} lc_hot_spot;

/* A loop of the source. Compilers often make several of one: for vectors, and for the elements that are left over. */
typedef struct {
    lc_loop row;
    bool is_written_out;     /* with a keyword, and not as an operation on whole arrays or a call */
    bool is_parallel;        /* an OpenMP directive without `simd` shares its rounds among threads */
    bool alternates;         /* see lc_alternates_variable */
    lc_text header;          /* its line's code; or empty */
    uint32_t vector_samples; /* of the hottest machine loop that has vectors */
    uint32_t samples;        /* of the machine loop that `row.lanes` is from */
} lc_source_loop;

typedef struct {
    lc_profile *profile;
    lc_cache_sizes caches;
    bool omits_instructions;
    LC_ARRAY(lc_hot_function *) functions;
    lc_map function_by_graph; /* an index, plus one; as are the other maps' values */
    LC_ARRAY(lc_hot_spot) spots;
    lc_map spot_by_place;
    LC_ARRAY(lc_source_loop) source_loops;
    lc_map source_loop_by_line;
    LC_ARRAY(uint8_t) ownership; /* by frame: 0 until it is asked for */
    lc_map reported;             /* the findings that the profile has */
    uint64_t samples;            /* of running code, as is the cost */
    double cost, diagnosed_cost;
} lc_hot_code;

void lc_hot_code_free(lc_hot_code *hot);

/* Each is added if it is new. A spot holds until the next is added. */
lc_hot_function *lc_hot_function_of(lc_hot_code *hot, lc_flow_graph *graph);
lc_hot_spot *lc_hot_spot_of(lc_hot_code *hot, lc_hot_function *function, uint32_t offset, lc_location_id location,
                            lc_frame_id line);
const lc_loop_forest *lc_loops_of_function(lc_hot_function *function);

/* Whether the frame is the user's, and has a line. */
bool lc_is_own_line(lc_hot_code *hot, lc_frame_id frame);
/* The innermost such frame of `stack` that lies below its ancestor `above`, or 0. */
lc_frame_id lc_own_line_of(lc_hot_code *hot, lc_stack_id stack, lc_stack_id above);

#endif
