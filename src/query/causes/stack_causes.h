/* Gives each stack its cause, and marks where the user's code starts under a host such as a REPL. Both follow from the
 * parent stack and one frame, so one pass over the stacks finds them. */
#ifndef LC_QUERY_CAUSES_STACK_CAUSES_H
#define LC_QUERY_CAUSES_STACK_CAUSES_H

#include "query/selection.h"

typedef struct {
    uint8_t cause;        /* an lc_cause */
    uint8_t reach;        /* an lc_reach */
    bool idle : 1;        /* a thread that has no work */
    bool root : 1;        /* its callers are no part of the answer */
    bool mine : 1;        /* it holds a frame of mine */
    bool foreign : 1;     /* in a library's worker thread, on work that managed code gave it */
    bool hosted : 1;      /* it holds a frame of a REPL or an editor, and none of mine */
    bool in_profiler : 1; /* in linecost's own package, with no frame of mine since */
} lc_stack_cause;

enum { LC_STACKS_AHEAD = 32 };

/* A pass over millions of stacks waits for memory wherever a parent is far away, unless it prefetches by this. */
static inline lc_stack_id lc_parent_ahead(const lc_profile *profile, size_t id) {
    return profile->stacks.items[LC_MIN(id + LC_STACKS_AHEAD, profile->stacks.count - 1)].parent;
}

/* By stack, for a selection that has its marks. The caller frees the array. */
lc_stack_cause *lc_find_stack_causes(const lc_selection *selection);
/* For a profile that grows: fills in the stacks from `first` on. The array has room for all, and `marks` is by frame.
 */
void lc_extend_stack_causes(const lc_profile *profile, const lc_frame_mark *marks, bool counts_waits,
                            lc_stack_cause *stack_causes, size_t first);

#endif
