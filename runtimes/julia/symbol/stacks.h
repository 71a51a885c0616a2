/* How a Julia frame joins a stack. Julia tells of one top-level statement or one compilation in several frames, and
   these become one. Lines are corrected as line_corrections.h says. */
#ifndef LC_RUNTIMES_JULIA_SYMBOL_STACKS_H
#define LC_RUNTIMES_JULIA_SYMBOL_STACKS_H

#include "runtimes/julia/symbol/line_corrections.h"

/* For one program image. Zeroed to start with. */
typedef struct {
    lc_julia_lines lines;
    lc_map is_mine, may_call_macro; /* answers by frame */
    bool precompiles;               /* the process runs a script that Julia wrote, and then a package */
} lc_julia_stacks;

/* The stack of a Julia frame under `caller`. `next` is the frame that is inlined into this one, or 0. */
lc_stack_id lc_julia_stacks_push(lc_julia_stacks *stacks, lc_profile *profile, lc_stack_id caller, lc_frame_id frame,
                                 lc_frame_id next);

void lc_julia_stacks_free(lc_julia_stacks *stacks);

#endif
