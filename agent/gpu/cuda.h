/* CUDA, through CUPTI: its callbacks give the launches, and its activity records the device's times.
   The driver starts this when it starts itself, because CUDA_INJECTION64_PATH names the agent. */
#ifndef LC_AGENT_GPU_CUDA_H
#define LC_AGENT_GPU_CUDA_H

#include "agent/hook/hook.h"

extern const lc_hook lc_cuda_hooks[];

/* CUDA's share of `attach`, `flush` and `stop` in gpu.c. */
void lc_cuda_attach(void);
void lc_cuda_flush(void);
void lc_cuda_end(void);

#endif
