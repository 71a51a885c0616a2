/* What the code around a load tells of it: how its address moves, and where its value goes. */
#ifndef LC_MACHINE_LOADS_H
#define LC_MACHINE_LOADS_H

#include "machine/flow_graph.h"

typedef enum {
    LC_ADDRESS_UNKNOWN,   /* the load is in no small loop */
    LC_ADDRESS_REGULAR,   /* it stays, or moves by small steps, so the data is cached or prefetched */
    LC_ADDRESS_SCATTERED, /* it moves by long strides, or comes from other loads */
    LC_ADDRESS_CHASED,    /* it comes from this very load, a round earlier */
} lc_address_pattern;

enum { LC_MOST_USES = 4 };

typedef struct {
    bool is_load; /* it only reads memory that may miss the cache, and is not slow by itself. Else the rest is empty. */
    bool is_quick;   /* it does nothing else that takes more than a cycle */
    bool is_indexed; /* its address has an index, as an array's element has and a member has not */
    lc_address_pattern pattern;
    uint32_t address_source;     /* the instruction that scatters the address, or LC_NO_OFFSET */
    uint32_t uses[LC_MOST_USES]; /* the first instructions that depend on its value, in the order of execution */
    uint32_t use_count;
} lc_load;

lc_load lc_examine_load(lc_flow_graph *graph, uint32_t offset);

#endif
