/* Getting between a program and its OpenCL drivers.

   The agent is a layer of the loader's. Layers load only at its start, and not in every loader, so where that has not
   happened the agent takes over the entries of each driver's dispatch table. Every call passes through those, even one
   by an address that the program looked up long ago, as Julia's `ccall` does. */
#ifndef LC_AGENT_GPU_OPENCL_H
#define LC_AGENT_GPU_OPENCL_H

#include "agent/gpu/opencl_api.h"
#include "agent/hook/hook.h"

extern const lc_hook lc_opencl_hooks[];

/* For a loader that may have started already. */
void lc_opencl_attach(void);

/* The dispatch table to call onward through, for any OpenCL object. */
lc_any_function *const *lc_opencl_next(const void *object);
#define LC_CL_CALL(name, object, ...) ((lc_##name *)lc_opencl_next(object)[LC_SLOT_##name])(object, __VA_ARGS__)

/* opencl_commands.c: what stands in for the calls that enqueue, by slot. */
extern lc_any_function *const lc_opencl_command_entries[LC_CL_SLOTS];
/* Gives the callbacks of finished commands a moment to arrive. */
void lc_opencl_flush(void);

/* opencl_queues.c: likewise for the calls that switch profiling on, and that hide it. */
extern lc_any_function *const lc_opencl_queue_entries[LC_CL_SLOTS];

typedef struct {
    uint32_t number;
    _Atomic int64_t clock_offset; /* from the device's clock to ours */
    _Atomic int64_t last_end;
} lc_opencl_queue;

/* It lasts as long as the process. NULL if there is no memory. */
lc_opencl_queue *lc_opencl_queue_of(const void *handle);

#endif
