/* Recording what a program gives a GPU to do. This is what the modules for CUDA and OpenCL share. Any thread may call
   it, but no signal handler. */
#ifndef LC_AGENT_GPU_GPU_H
#define LC_AGENT_GPU_GPU_H

#include "base/memory.h"
#include "wire/gpu.h"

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
