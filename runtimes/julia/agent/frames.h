/* Puts into a stack the Julia frames that have no machine code: top-level statements, interpreted code, and the methods
   that are being compiled. docs/julia-runtime.md has the method. */
#ifndef LC_RUNTIMES_JULIA_AGENT_FRAMES_H
#define LC_RUNTIMES_JULIA_AGENT_FRAMES_H

#include "agent/sample/threads.h"
#include "unwind/unwind.h"

/* Replaces some frames of the calling thread's walk, which had `stack_pointers`, with made-up addresses. Signal-safe.
 */
void lc_julia_mark_frames(lc_agent_thread *thread, lc_unwind_target *target, uint64_t *frames, uint32_t count);

extern const lc_hook lc_julia_frame_hooks[];

#endif
