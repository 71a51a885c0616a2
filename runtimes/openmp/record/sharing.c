#include "runtimes/openmp/record/sharing.h"

#include "runtimes/openmp/record/directives.h"

static lc_sharing sharing_of(lc_construct around) {
    lc_sharing sharing = {0};
    if (!around.is_combined) sharing = (lc_sharing){around.line, .may_overlap = around.line && !around.has_barrier};
    switch (around.kind) {
    case LC_CONSTRUCT_LOOP:
        sharing.for_uneven =
            around.is_dynamic ? "Make its chunks smaller, or put the longest rounds first."
                              : "Add schedule(dynamic, N), with an N that makes about twenty pieces for each thread.";
        return sharing;
    case LC_CONSTRUCT_SECTIONS: sharing.for_uneven = "Split its longest section."; return sharing;
    case LC_CONSTRUCT_SINGLE:
    case LC_CONSTRUCT_MASTER: sharing.is_serial = true; return sharing;
    case LC_CONSTRUCT_TASK:
        return (lc_sharing){.for_uneven = "Split the longest tasks, or make them first.", .may_overlap = true};
    case LC_CONSTRUCT_PARALLEL: return (lc_sharing){.for_uneven = LC_CUT_INTO_PIECES};
    default: return (lc_sharing){0};
    }
}

lc_sharing lc_openmp_sharing_at(const lc_stripped_source *source, uint32_t line) {
    lc_construct around = lc_construct_around(source, line, ~(unsigned)(LC_CONSTRUCT_BARRIER | LC_CONSTRUCT_BLOCK));
    lc_sharing sharing = sharing_of(around);
    if (around.line)
        sharing.opener =
            around.is_combined ? around.line : lc_construct_around(source, line, LC_CONSTRUCT_PARALLEL).line;
    return sharing;
}
