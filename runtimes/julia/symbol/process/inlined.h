/* Which method an inlined frame belongs to, given the name, file and line that DWARF has for it.

   From Julia 1.12 on, compiled code keeps a tree of the methods that were inlined into it. Earlier versions throw that
   away, so there the method tables are found by walking modules, and searched by name. */
#ifndef LC_RUNTIMES_JULIA_SYMBOL_PROCESS_INLINED_H
#define LC_RUNTIMES_JULIA_SYMBOL_PROCESS_INLINED_H

#include "runtimes/julia/symbol/process/heap.h"
#include "runtimes/julia/symbol/process/process.h"

typedef LC_ARRAY(uint64_t) lc_julia_objects;

typedef struct {
    uint64_t method, module;
    lc_string file;
    uint32_t line;
    uint32_t next; /* the row of another method with this name */
} lc_julia_method;

typedef struct {
    uint64_t table;
    uint32_t next;  /* the row of another table with this name */
    uint64_t world; /* in which its methods were last read */
} lc_julia_table;

/* What has been learned so far. A zeroed one is empty. Row 0 of `methods` and `tables` is unused. */
typedef struct {
    LC_ARRAY(lc_julia_method) methods;
    LC_ARRAY(lc_julia_table) tables;
    lc_map first_method, first_table; /* by name */
    lc_map seen;                      /* the objects that need no second look */
    lc_julia_objects scopes;          /* modules, and vectors of them */
    lc_map walked;                    /* the scopes, and the constants of methods, that have been walked in `world` */
    uint64_t world;
    uint64_t code; /* whose tree `methods` holds, from 1.12 on */
} lc_julia_methods;

void lc_julia_methods_free(lc_julia_methods *index);

/* The module, or 0. `code` and `method` are the CodeInstance and the Method of the function that holds the frame. */
uint64_t lc_julia_find_inlined(lc_julia_methods *index, lc_julia_heap *heap, uint64_t code, uint64_t method,
                               lc_julia_place place);

/* From 1.12 on, the Method that was defined at a place, or 0. `module` is as lc_julia_show_module gives it. It reads
   every method of the process, so `index` must serve this function alone. */
uint64_t lc_julia_find_method(lc_julia_methods *index, lc_julia_heap *heap, const char *module, lc_julia_place place);

#endif
