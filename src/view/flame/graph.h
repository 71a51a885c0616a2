/* A flame graph to explore: built once for a query, and then searched and zoomed.
   It owns its memory, and borrows the selection or the diff. scene.h lays out what a window shows of it. */
#ifndef LC_VIEW_FLAME_GRAPH_H
#define LC_VIEW_FLAME_GRAPH_H

#include "query/diff/diff.h"
#include "view/flame/strip.h"
#include "view/labels/label.h"

typedef enum { LC_FLAME_BY_COST, LC_FLAME_BY_TIME, LC_FLAME_INVERTED } lc_flame_order;

typedef struct {
    lc_flame_order order;
    const lc_diff *diff;  /* or NULL */
    lc_diff_tree calls;   /* only a diff has its `changes` */
    uint32_t *chain_ends; /* by branch; see flame_chains.h */
    lc_flame_strip strip;
    lc_labeller labeller;
    uint32_t *frame_names; /* by frame: a hash of how it reads, or 0 until that is needed */
    /* While there is a search. */
    bool *matches;        /* by frame */
    uint32_t *match_rows; /* by step: its last row with a match, or 0 */
    double matched;       /* the cost of the samples with a match, each counted once */
} lc_flame_graph;

/* Whether the samples have times that put them in an order. Memory that is still held has no one time. */
bool lc_has_time_order(const lc_selection *selection);

/* For time order, the selection must have kept its moments. */
lc_flame_graph *lc_flame_graph_of(const lc_selection *selection, lc_flame_order order);
lc_flame_graph *lc_flame_graph_of_diff(const lc_diff *diff);
/* NULL is allowed. */
void lc_flame_graph_free(lc_flame_graph *graph);

/* Marks the frames that have the text in their function, their module or their `file:line`, in either case. The text
   may also be a pattern with a prefix, or a regular expression. An empty text ends the search, as a failure does. */
bool lc_flame_search(lc_flame_graph *graph, const char *text, lc_error *error);

/* Whether the search matches the branch, or any function of its chain. */
bool lc_flame_is_match(const lc_flame_graph *graph, uint32_t branch);

/* A hash of the frames that lead to a box, so it names that box under other filters, or in the next recording. */
uint32_t lc_flame_name(lc_flame_graph *graph, uint32_t branch);
/* The name of a branch, given that of its parent. */
uint32_t lc_flame_child_name(lc_flame_graph *graph, uint32_t parent_name, uint32_t branch);
/* The box of that name in that row, which is first sought at `step`. If there is none, it is the whole graph. */
lc_flame_run lc_flame_find(lc_flame_graph *graph, uint32_t row, uint32_t step, uint32_t name);

lc_label lc_flame_label(lc_flame_graph *graph, lc_flame_run run);

static inline lc_flame_run lc_whole_flame(const lc_flame_graph *graph) {
    return (lc_flame_run){0, 0, graph->strip.count};
}

#endif
