/* Recording what a program gives a GPU to do, whatever the runtime. Not signal-safe. */
#ifndef LC_AGENT_GPU_GPU_H
#define LC_AGENT_GPU_GPU_H

#include "base/memory.h"
#include "wire/gpu.h"

/* For a new recording; it needs the agent's lock. */
void lc_gpu_begin(void);

/* These three call the runtimes, which start and join threads, so they must not have the agent's lock. */

/* Gets into the runtimes of a process that was not started for recording. */
void lc_gpu_attach(void);
/* Sends the work that has finished. */
void lc_gpu_flush(void);
/* The same, and lets go of the runtimes. It does not wait for work that is still running. */
void lc_gpu_end(void);

/* The rest is for the runtimes' own modules. Any thread may call it. */

bool lc_gpu_is_wanted(void);
/* Sends the caller's stack. False if the recorder will not hear of the launch. */
bool lc_gpu_send_launch(uint64_t id);
void lc_gpu_send_work(lc_gpu_work work, const char *name);
void lc_gpu_count_missing(uint64_t dropped, uint64_t unfinished);
void lc_gpu_note_runtime(void);
/* This process now follows CUDA's work, or else this is why not. */
void lc_gpu_note_following(void);
void lc_gpu_note_problem(const char *format, ...) LC_PRINTF(1, 2);

#endif
