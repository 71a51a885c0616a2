/* Types, signatures and modules as Julia prints them. Each text is the heap's, or NULL if there is no such object. */
#ifndef LC_RUNTIMES_JULIA_SYMBOL_PROCESS_SHOW_H
#define LC_RUNTIMES_JULIA_SYMBOL_PROCESS_SHOW_H

#include "runtimes/julia/symbol/process/heap.h"

const char *lc_julia_show_type(lc_julia_heap *heap, uint64_t type);
const char *lc_julia_show_signature(lc_julia_heap *heap, uint64_t method_instance);
const char *lc_julia_show_module(lc_julia_heap *heap, uint64_t module);

#endif
