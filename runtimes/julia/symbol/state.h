/* What the recorder keeps in order to name Julia's frames. runtimes/symbol.h says how long each part lasts. */
#ifndef LC_RUNTIMES_JULIA_SYMBOL_STATE_H
#define LC_RUNTIMES_JULIA_SYMBOL_STATE_H

#include "runtimes/julia/symbol/lost_lines.h"
#include "runtimes/julia/symbol/stacks.h"

typedef struct {
    lc_profile *profile;
    LC_ARRAY(lc_julia_installation *) installations;
    lc_julia_installation unknown;
    lc_julia_installation *latest; /* that a process has loaded, or else `unknown` */
    lc_julia_lost_lines lost_lines;
} lc_julia_shared;

typedef struct {
    lc_julia_shared *shared;
    pid_t pid;
    /* Both are NULL until it has loaded Julia. The first stays so if the process cannot be read. */
    lc_julia_process *process;
    lc_julia_installation *installation;
    lc_julia_stacks stacks;
} lc_julia_image;

#endif
