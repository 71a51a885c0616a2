/* The stored instructions of some frames, each with the cost of its samples.

   An instruction belongs to a frame that is in its own function or was inlined into that, and not to the callers. Where
   its samples name another line than its debug information does, they decide, as they do in every other view. */
#ifndef LC_QUERY_INSTRUCTIONS_H
#define LC_QUERY_INSTRUCTIONS_H

#include "query/selection.h"

typedef struct {
    const lc_instruction *stored; /* the profile's */
    lc_location location;
    lc_frame_id frame;    /* its innermost that is shown, or else its innermost */
    lc_frame_id function; /* its outermost: the one that was not inlined */
    lc_cost self;
    lc_causes causes;
} lc_instruction_cost;

typedef struct {
    LC_ARRAY(lc_instruction_cost) rows; /* by binary and address; the caller frees the array */
    double not_stored;                  /* the cost of the frames' own code that is in no row */
    double in_calls;                    /* and that of the functions that they called */
} lc_instruction_costs;

/* `matches` is by frame. The profile must hold instructions. */
lc_instruction_costs lc_cost_instructions(const lc_selection *selection, const bool *matches);

#endif
