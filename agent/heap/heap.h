/* Native allocations: the malloc family, an allocator's own C++ operators, and anonymous mappings.
   The hooks are installed only once a recording asks for allocations. */
#ifndef LC_AGENT_HEAP_HEAP_H
#define LC_AGENT_HEAP_HEAP_H

#include <stdbool.h>

#include "agent/hook/hook.h"

/* malloc.c */
extern const lc_hook lc_malloc_hooks[];
/* Whether this is code of the library that provides malloc. */
bool lc_is_allocator_code(const void *address);

/* mappings.c */
extern const lc_hook lc_mapping_hooks[];

/* heap.c: what the runtimes that have allocators of their own answer, as in lc_runtime_allocator. */
bool lc_is_runtime_allocator_code(const void *address);
bool lc_is_runtime_overhead(const uint64_t *frames, uint32_t count);

#endif
