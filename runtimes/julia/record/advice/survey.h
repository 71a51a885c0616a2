/* What each Julia line of the user's spent its running time on, by the library's functions that it called. Compilation
   is left out. A survey owns its memory, and borrows the profile, whose stacks must not change while it lives. */
#ifndef LC_RUNTIMES_JULIA_RECORD_ADVICE_SURVEY_H
#define LC_RUNTIMES_JULIA_RECORD_ADVICE_SURVEY_H

#include "query/causes/stack_causes.h"
#include "record/build/metrics/block_sizes.h"
#include "runtimes/julia/record/advice/operations.h"

typedef struct {
    double cost, samples;
    double allocating; /* the part in the allocator, the collector and the kernel */
    double waiting;    /* the part that waits for memory */
    double dispatching, dispatch_samples;
    lc_blocks blocks;
    /* The costliest stack, and its part that ends with the frame that shows the operation. */
    lc_stack_id deepest, witness;
    double witness_cost;
} lc_operation_cost;

typedef struct {
    lc_frame_id frame; /* one of the line's */
    lc_operation_cost whole, of[LC_OPERATION_COUNT];
} lc_line_survey;

/* Who pays for a stack, and for what. */
typedef struct {
    lc_stack_id payer;   /* ends with the innermost Julia frame of the user's; or 0 */
    lc_stack_id witness; /* ends with the frame that decided the operation */
    uint8_t operation;   /* an lc_line_operation */
    bool in_threads;     /* inside a loop under @threads */
} lc_stack_survey;

typedef struct {
    const lc_profile *profile;
    lc_selection selection;
    lc_stack_cause *causes;  /* by stack */
    lc_stack_survey *stacks; /* by stack */
    const double *weights;   /* by sample: CPU time */
    double running;          /* all of that time, but for compilation and idle threads */
    LC_ARRAY(lc_line_survey) lines;
    lc_map by_line; /* an index, plus one */
} lc_survey;

/* False, with nothing to free, if no Julia code has run. `sizes` may be NULL. */
bool lc_survey_lines(const lc_profile *profile, const lc_block_sizes *sizes, lc_survey *survey);
void lc_survey_free(lc_survey *survey);

/* Whether the stack's last frame is in no function, though maybe in a macro's code. */
bool lc_is_at_top_level(const lc_profile *profile, lc_stack_id stack);

static inline bool lc_is_running(const lc_survey *survey, lc_stack_id stack) {
    return survey->causes[stack].cause != LC_CAUSE_COMPILE && !survey->causes[stack].idle;
}

static inline const lc_function *lc_stack_function(const lc_profile *profile, lc_stack_id stack) {
    return lc_frame_function(profile, profile->stacks.items[stack].frame);
}

#endif
