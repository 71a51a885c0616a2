/* Two runs in one vocabulary. The old run's files, lines, modules and threads take the names of those that they became,
   so one query means the same in both, and a frame, a context or a group's key is good for either.

   A join borrows both profiles, which must not change while it lives. */
#ifndef LC_QUERY_DIFF_JOIN_H
#define LC_QUERY_DIFF_JOIN_H

#include "model/profile.h"

typedef enum { LC_OLD, LC_NEW, LC_RUN_COUNT } lc_compared_run;

/* What a frame was in the old run. It is zero for a frame that only the new run has. */
typedef struct {
    lc_frame_id frame; /* of the old profile */
    uint32_t line, function_line;
    const char *source; /* without its indentation, or NULL */
} lc_old_place;

/* A profile as it was given, and the ids that its stacks and contexts have in the join. */
typedef struct {
    const lc_profile *profile;
    lc_stack_id *stacks;
    lc_context_id *contexts;
} lc_join_input;

typedef struct {
    lc_profile
        runs[LC_RUN_COUNT]; /* only to be read: each has its own samples, edges, loops, metrics, notes and info */
    lc_profile *tables;     /* all else, which they share */
    LC_ARRAY(lc_old_place) old_places; /* by frame */
    uint32_t *old_lines;               /* likewise, for the old run to borrow */
    lc_join_input inputs[LC_RUN_COUNT];
} lc_join;

lc_join *lc_join_runs(const lc_profile *old, const lc_profile *new);
/* NULL is allowed. */
void lc_join_free(lc_join *join);

#endif
