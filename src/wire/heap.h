/* The news of a process's allocations, which its agent adds up by site: a stack on one thread, zones and a type. */
#ifndef LC_WIRE_HEAP_H
#define LC_WIRE_HEAP_H

#include "wire/records.h"

/* In place of a type, for what has none. Real ones are multiples of 16. */
enum { LC_TYPE_UNKNOWN = 1, LC_TYPE_BUFFER, LC_TYPE_FOR_LIBRARY };

/* All of these are changes since the site's last row. With sampling they are estimates. */
typedef struct {
    uint32_t site;
    uint32_t observations;
    uint64_t type; /* the address of a Julia type, or 0 */
    uint64_t bytes;
    double count;
    int64_t live, at_peak; /* bytes */
} lc_wire_heap_change;

typedef struct {
    lc_wire_head head;
    int64_t time; /* CLOCK_MONOTONIC */
    uint32_t count;
    uint32_t is_partial; /* the agent has lacked memory for its tables */
    lc_wire_heap_change changes[];
} lc_wire_heap;

#endif
