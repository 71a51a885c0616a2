/* Puts into a stack the Julia frames that have no machine code: top-level statements, interpreted code, and the methods
   that are being compiled. docs/internals/julia-runtime.md has the method. Signal-safe. */
#ifndef LC_RUNTIMES_JULIA_WALK_FRAMES_H
#define LC_RUNTIMES_JULIA_WALK_FRAMES_H

#include "runtimes/walk.h"

/* jl_gcframe_t. The low bits of `roots` say what kind it is. */
typedef struct {
    uint64_t roots, previous;
} lc_julia_gc_frame;

typedef struct {
    uint64_t file;
    uint32_t line;
} lc_julia_position;

/* What one of the agent's hooks is doing, as a GC frame with no roots. Julia keeps one chain of GC frames for each
   task, and cuts it back when an exception is thrown, so a marker is always in the right stack and is never left
   behind. */
typedef struct {
    lc_julia_gc_frame link;
    const void *signature;
    lc_place place;
    bool is_eval;
    lc_julia_position before; /* Julia's current statement when the call began */
} lc_julia_marker;

/* The state of lc_julia_interleave. */
typedef struct lc_julia_walk lc_julia_walk;
struct lc_julia_walk {
    /* The place of the interpreted code whose state lies in frame `at`, or 0. `gc_frame` is that code's, if it is
       known. It sets `line_is_unread` if there is such code, and its line cannot be told. */
    uint64_t (*locate_interpreted)(lc_julia_walk *walk, lc_interleaving *in, uint32_t at, uint64_t gc_frame);
    bool line_is_unread;

    /* The rest is known only inside the process. From outside it is zero, and each native frame is tried. */
    const void *marker_signature;
    uint64_t first_gc_frame;
    /* A marker within all those of the chain, or 0. A thread that has told the collector to go on without it must not
       change its chain. */
    uint64_t unlinked_marker;
    lc_julia_position statement; /* Julia's current one */
};

#endif
