/* What each stack of a profile means: its cause, and where it starts for a reader. One pass finds both. */
#ifndef LC_QUERY_REASONS_H
#define LC_QUERY_REASONS_H

#include "query/selection.h"

typedef struct {
    uint8_t cause;       /* an lc_cause */
    uint8_t reach;       /* an lc_reach */
    bool idle : 1;       /* a thread that has no work */
    bool root : 1;       /* its callers are no part of the answer */
    bool mine : 1;       /* it holds a frame of mine */
    bool foreign : 1;    /* in a library's worker thread, on work that Julia gave it */
    bool hosted : 1;     /* it holds a frame of a REPL or an editor, and none of mine */
    bool in_package : 1; /* in what the LineCost package does, with no frame of mine since */
} lc_reason;

enum { LC_STACKS_AHEAD = 32 };

/* A pass over millions of stacks waits for memory wherever a parent is far away, unless it prefetches by this. */
static inline lc_stack_id lc_parent_ahead(const lc_profile *profile, size_t id) {
    return profile->stacks.items[LC_MIN(id + LC_STACKS_AHEAD, profile->stacks.count - 1)].parent;
}

/* By stack, for a selection that has its marks. The caller frees the array. */
lc_reason *lc_find_reasons(const lc_selection *selection);

#endif
