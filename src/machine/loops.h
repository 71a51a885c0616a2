/* The basic blocks of a function, and the loops that they form.

   A loop has one entry, its header, through which every way into it leads. A cycle that can be entered in two places is
   no loop here, and its blocks belong to the loop around it. */
#ifndef LC_MACHINE_LOOPS_H
#define LC_MACHINE_LOOPS_H

#include "machine/flow_graph.h"

/* Counted from 1, and 0 is none. An inner loop has a lower number than the loops around it. */
typedef uint32_t lc_loop_number;

typedef struct {
    uint32_t start, last; /* the offsets of its first instruction and of its last */
    uint32_t next[2];     /* the offsets at which execution may go on, which may lie outside; or LC_NO_OFFSET */
    lc_loop_number loop;  /* the innermost one that holds it */
    bool has_call, ends_in_switch;
} lc_basic_block;

typedef struct {
    uint32_t header; /* an offset */
    lc_loop_number parent;
    bool is_innermost;
    lc_offsets blocks; /* indices, in order; without those of the loops inside it */
} lc_machine_loop;

typedef struct lc_loop_forest {
    LC_ARRAY(lc_basic_block) blocks; /* in order */
    LC_ARRAY(lc_machine_loop) loops; /* by number */
    uint32_t end;                    /* of the instructions that could be decoded */
} lc_loop_forest;

/* They are found once, and belong to the graph. */
const lc_loop_forest *lc_find_loops(lc_flow_graph *graph);
/* For lc_flow_graph_free. It takes NULL. */
void lc_loop_forest_free(lc_loop_forest *forest);

/* NULL, or 0, for an offset that lies outside. */
const lc_basic_block *lc_block_at(const lc_loop_forest *forest, uint64_t offset);
lc_loop_number lc_loop_at(const lc_loop_forest *forest, uint64_t offset);
/* Whether the offset lies in the loop, or in one inside it. */
bool lc_loop_holds(const lc_loop_forest *forest, lc_loop_number loop, uint64_t offset);

/* Whether going from one instruction to the other starts another round of a loop. It does if every way from the
   function's entry to `from` leads through `to`. */
bool lc_is_back_edge(lc_flow_graph *graph, uint32_t from, uint32_t to);

#endif
