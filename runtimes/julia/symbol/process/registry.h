/* Julia's debug registry: the JIT's objects, and what each compiled function was compiled from. */
#ifndef LC_RUNTIMES_JULIA_SYMBOL_PROCESS_REGISTRY_H
#define LC_RUNTIMES_JULIA_SYMBOL_PROCESS_REGISTRY_H

#include "runtimes/julia/symbol/process/heap.h"
#include "runtimes/julia/symbol/process/process.h"

/* What has been learned so far. A zeroed one is empty. */
typedef struct {
    uint64_t address;
    bool damaged;  /* it listed an object that was not ELF */
    lc_map misses; /* addresses in no object, while there are `objects` of them */
    uint64_t objects;
    lc_map images;  /* the load addresses of the images whose functions are in `entries` */
    lc_map entries; /* to one more than an index of `instances` */
    LC_ARRAY(uint64_t) instances;
} lc_julia_registry;

void lc_julia_registry_free(lc_julia_registry *registry);
bool lc_julia_registry_object(lc_julia_registry *registry, lc_julia_heap *heap, uint64_t address,
                              lc_jit_object *object);
/* The function's CodeInstance or MethodInstance, as the version and the kind of code have it, or 0. */
uint64_t lc_julia_registry_function(lc_julia_registry *registry, lc_julia_heap *heap, uint64_t entry);

#endif
