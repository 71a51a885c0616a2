/* Decodes a Core.DebugInfo, in which Julia, from 1.12 on, keeps the place of each statement and of the calls that were
   inlined there. */
#ifndef LC_RUNTIMES_JULIA_SYMBOL_PROCESS_STATEMENTS_H
#define LC_RUNTIMES_JULIA_SYMBOL_PROCESS_STATEMENTS_H

#include "runtimes/julia/symbol/process/heap.h"
#include "runtimes/julia/symbol/process/process.h"

typedef struct {
    lc_julia_heap *heap;
    uint64_t object; /* or 0 */
} lc_julia_debug_info;

/* Gives the DebugInfo of a Method that was deserialised, and so has an empty one, from where the Method came from. */
typedef lc_julia_debug_info lc_julia_original_finder(void *context, uint64_t method);

/* Adds to `statements`, whose texts belong to the heaps that they were read from. */
void lc_julia_decode_statements(lc_julia_debug_info info, lc_julia_original_finder *find_original, void *context,
                                lc_julia_statements *statements);

/* The same for one statement, counted from 1, of code that was not optimised. */
void lc_julia_decode_statement(lc_julia_debug_info info, uint32_t statement, lc_julia_statements *statements);

#endif
