/* A call tree as a strip of steps, from which any part of its flame graph is laid out in time that depends on the
   pixels and not on the profile. A step is a stack and a width: a branch's own cost or, in time order, one sample.
   A box is a run of steps that have the same frames from the root down to its row. Row 0 is the tree's branch 0.

   A strip owns its memory, and borrows the tree and the selection. */
#ifndef LC_VIEW_FLAME_STRIP_H
#define LC_VIEW_FLAME_STRIP_H

#include "query/calls/tree.h"

typedef struct {
    uint32_t row;
    uint32_t first, end; /* steps */
} lc_flame_run;

typedef struct {
    uint32_t row;
    uint32_t jump; /* an ancestor, so chosen that any other is a logarithm of jumps away */
} lc_lineage;

typedef struct {
    const lc_selection *selection;
    const lc_tree *tree;
    lc_lineage *lineage; /* by branch */
    uint32_t count;
    uint32_t *branches, *last_rows; /* by step */
    double *starts;                 /* by step, and one more for the end */
    double *sums;                   /* likewise, of the costs: a negative cost takes room, but lowers the sum */
    /* A binary heap of minima. Its leaf `leaves + i` is the number of rows that step i shares with the one before. */
    uint32_t *shared;
    size_t leaves;
    /* In time order only. */
    uint32_t *moments;     /* by step: which of the selection's */
    uint8_t *causes;       /* by step */
    lc_causes *cause_sums; /* of the steps before each block of them */
} lc_flame_strip;

/* Costliest first. In both orders, a cost of 0 has no step. */
lc_flame_strip lc_strip_by_cost(const lc_selection *selection, const lc_tree *tree);
/* Thread after thread, each with a box of its own in row 0. The selection must have kept its moments, and `placed`
   has the branch of each of its nodes. */
lc_flame_strip lc_strip_by_time(const lc_selection *selection, const lc_tree *tree, const uint32_t *placed);
void lc_strip_free(lc_flame_strip *strip);

/* Of the steps from `first` up to `end`, the last that starts at or before `position`, or else the first. */
uint32_t lc_step_at(const lc_flame_strip *strip, uint32_t first, uint32_t end, double position);
/* The box in that row, which the step must reach. */
lc_flame_run lc_run_around(const lc_flame_strip *strip, uint32_t step, uint32_t row);
uint32_t lc_run_branch(const lc_flame_strip *strip, lc_flame_run run);
lc_causes lc_run_causes(const lc_flame_strip *strip, lc_flame_run run);
/* In time order this looks at each of its samples. */
lc_cost lc_run_cost(const lc_flame_strip *strip, lc_flame_run run, double *self);

static inline double lc_run_width(const lc_flame_strip *strip, lc_flame_run run) {
    return strip->starts[run.end] - strip->starts[run.first];
}

static inline double lc_run_value(const lc_flame_strip *strip, lc_flame_run run) {
    return strip->sums[run.end] - strip->sums[run.first];
}

/* For time order. */
static inline const lc_moment *lc_step_moment(const lc_flame_strip *strip, uint32_t step) {
    return &strip->selection->moments.items[strip->moments[step]];
}

#endif
