/* Running the package's lint.jl inside a Julia whose measured time is over, if the recorder says that it is due.
   Not signal-safe. */
#ifndef LC_RUNTIMES_JULIA_AGENT_LINT_H
#define LC_RUNTIMES_JULIA_AGENT_LINT_H

#include "agent/hook/hook.h"

/* If it is due here or in a worker, ends the sampling of this image, and sends the findings. Call it without the
   agent's lock, from Julia code; on any other thread it does nothing. The hooks call it as Julia exits. */
void lc_julia_lint(void);

extern const lc_hook lc_julia_lint_hooks[];

#endif
