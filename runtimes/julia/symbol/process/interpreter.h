/* Reads the line that Julia's interpreter is on from its state, which lies on the stack. The agent does the same from
   inside, in runtimes/julia/agent/interpreter.c. */
#ifndef LC_RUNTIMES_JULIA_SYMBOL_PROCESS_INTERPRETER_H
#define LC_RUNTIMES_JULIA_SYMBOL_PROCESS_INTERPRETER_H

#include "runtimes/julia/symbol/process/heap.h"
#include "runtimes/julia/symbol/process/process.h"

/* As lc_julia_find_interpreted, for a heap whose layout is known. */
bool lc_julia_read_interpreter(lc_julia_heap *heap, lc_julia_stack_frame frame, lc_julia_interpreted *found);

#endif
