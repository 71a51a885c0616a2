/* Hooks on evaluation, lowering and compilation, which leave markers on the stack for runtimes/julia/walk/frames.h. */
#ifndef LC_RUNTIMES_JULIA_AGENT_FRAMES_H
#define LC_RUNTIMES_JULIA_AGENT_FRAMES_H

#include "agent/features.h"
#include "agent/hook/hook.h"

/* Holds what lc_julia_walk_state gives. */
extern lc_thread_data lc_julia_thread_data;

extern const lc_hook lc_julia_frame_hooks[];

#endif
