/* For a Julia that has been stripped of its DWARF: the offsets that its own types can tell. */
#ifndef LC_RUNTIMES_JULIA_SYMBOL_PROCESS_REFLECTION_H
#define LC_RUNTIMES_JULIA_SYMBOL_PROCESS_REFLECTION_H

#include "runtimes/julia/symbol/process/heap.h"

/* Fills in the heap's layout. False, with the layout as it was, if Julia has not yet made its types or they are not
   as expected. */
bool lc_julia_reflect(lc_julia_heap *heap);

#endif
