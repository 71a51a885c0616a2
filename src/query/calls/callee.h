/* Picks the library function that a table names as a line's callee. It passes over dispatch and other call machinery,
 * to the method that was found or compiled, or the kernel that ran. */
#ifndef LC_QUERY_CALLS_CALLEE_H
#define LC_QUERY_CALLS_CALLEE_H

#include "query/selection.h"

typedef struct {
    uint32_t id;    /* whatever the caller knows it by, but not 0 */
    uint32_t flags; /* of its function */
    bool is_plumbing;
} lc_callee;

/* For each library node below the line, from the outside in. `so_far` is the answer at its parent, and 0 is none. */
static inline uint32_t lc_callee_at(const lc_selection *selection, uint32_t node, lc_callee here, uint32_t so_far) {
    const lc_node *nodes = selection->nodes;
    lc_cause cause = nodes[node].cause;
    if (here.flags & LC_FUNCTION_ON_GPU) return here.id;
    if (cause != LC_CAUSE_COMPILE) {
        if (so_far || cause == LC_CAUSE_DISPATCH) return so_far;
        return here.is_plumbing ? 0 : here.id;
    }
    if (so_far && nodes[nodes[node].parent].cause == LC_CAUSE_COMPILE) return so_far;
    return here.flags & LC_FUNCTION_COMPILED ? here.id : 0;
}

static inline lc_string lc_callee_name(const lc_function *function) {
    return function->flags & LC_FUNCTION_NO_SYMBOL && function->module ? function->module : function->name;
}

#endif
