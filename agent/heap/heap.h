/* Native allocations: the malloc family, an allocator's own C++ operators, and anonymous mappings.
   The hooks are installed only once a recording asks for allocations. */
#ifndef LC_AGENT_HEAP_HEAP_H
#define LC_AGENT_HEAP_HEAP_H

#include <stdbool.h>

#include "agent/hook/hook.h"
#include "wire/session.h"

/* For a new recording. Not signal-safe. */
void lc_heap_begin(const lc_allocation_settings *settings);
/* Sends the last updates, and gives the ledger's memory back. */
void lc_heap_end(void);
/* From the agent's destructor. */
void lc_heap_prepare_for_exit(void);

/* malloc.c */
extern const lc_hook lc_malloc_hooks[];
/* Whether this is code of the library that provides malloc. */
bool lc_is_allocator_code(const void *address);

/* mappings.c */
extern const lc_hook lc_mapping_hooks[];

/* native.c: whether this is code of a runtime that reports its objects itself, and so must not be counted twice. */
bool lc_is_runtime_allocator_code(const void *address);

#endif
