/* A selection's cost, split by line, function, thread or the like. */
#ifndef LC_QUERY_GROUPS_GROUP_H
#define LC_QUERY_GROUPS_GROUP_H

#include "query/groups/ranks.h"
#include "query/groups/statements.h"
#include "query/selection.h"

/* A group is told by its `frame` or its `context`. One that has neither holds the rest: the samples with no frame
   shown, or with no loop, thread, type or zone. */
typedef struct {
    lc_frame_id frame;       /* of its frames, the one with the most cost of its own; or a loop's header */
    lc_context_id context;   /* of its contexts, the one with the most cost */
    lc_line_range statement; /* where it joins the lines of one */
    lc_cost self;
    lc_causes causes;         /* of self */
    lc_rank_stats rank_stats; /* of self, where lc_has_rank_stats */
    double total;             /* once under recursion */
    lc_string
        mostly_in; /* the library function that it called, or for the rest the module, that has over half of self */
} lc_group;

/* Sorted by self, then by total. The caller frees the array. */
typedef LC_ARRAY(lc_group) lc_groups;

lc_groups lc_group_by(const lc_selection *selection, lc_grouping by);

static inline bool lc_groups_frames(lc_grouping by) {
    return by == LC_BY_LINE || by == LC_BY_FUNCTION || by == LC_BY_FILE || by == LC_BY_MODULE || by == LC_BY_COMPILED ||
           by == LC_BY_KERNEL || by == LC_BY_LOOP || by == LC_BY_STATEMENT;
}

/* A thread or a process lies within one rank. */
static inline bool lc_has_rank_stats(const lc_selection *selection, lc_grouping by) {
    return selection->rank_count && by != LC_BY_THREAD && by != LC_BY_PROCESS;
}

/* What tells the frame's function from others of its name: its file, or its module where the file does not. */
lc_string lc_function_container(const lc_profile *profile, lc_frame_id id);

/* Equal for the frames of one group. A frame with no line falls back on its function. */
uint64_t lc_frame_key(const lc_profile *profile, lc_frame_id id, lc_grouping by);

/* Equal for the same group of any selection. */
uint64_t lc_group_key(const lc_profile *profile, const lc_group *group, lc_grouping by);

/* Whether a table by function counts the frame in the function around it, as it does a macro's body. */
bool lc_joins_caller(const lc_selection *selection, lc_frame_id frame);

#endif
