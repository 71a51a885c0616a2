/* Where a JIT compiler has much of a cost, the report and the page show it apart from the running of the program. */
#ifndef LC_VIEW_COMPILATION_H
#define LC_VIEW_COMPILATION_H

#include "query/selection.h"

#define LC_COMPILATION_PATTERN "cause:compile"
/* From this share, compilation would decide the order of the lines. */
#define LC_DOMINANT_COMPILATION 0.2

/* False too if there is nothing besides compilation. */
static inline bool lc_sets_compilation_apart(const lc_selection *selection) {
    double compiling = selection->causes.of[LC_CAUSE_COMPILE], whole = selection->cost.value;
    return compiling > 0 && compiling >= LC_DOMINANT_COMPILATION * whole && compiling < whole;
}

#endif
