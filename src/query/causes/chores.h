/* Tells apart, for each line, the kinds of work in the kernel and in libraries that have different cures. Unlike a
   cause, a chore only chooses advice: page faults under `malloc` keep the cause `alloc`. */
#ifndef LC_QUERY_CAUSES_CHORES_H
#define LC_QUERY_CAUSES_CHORES_H

#include "query/selection.h"
#include "runtimes/rules.h"

typedef struct {
    lc_frame_id frame; /* one of the line's */
    lc_causes costs[LC_CHORE_COUNT];
    const char *formatting_cure; /* in the words of the library that did most of that; or NULL */
} lc_line_chores;

/* The shown lines that have any. The caller frees the array. */
typedef LC_ARRAY(lc_line_chores) lc_chores;

lc_chores lc_find_chores(const lc_selection *selection);

#endif
