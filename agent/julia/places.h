/* Made-up addresses for the Julia frames that have no machine code. Signal-safe. */
#ifndef LC_AGENT_JULIA_PLACES_H
#define LC_AGENT_JULIA_PLACES_H

#include "agent/threads.h"
#include "wire/julia_place.h"

typedef struct {
    uint64_t outer, owner;
    uint64_t identity; /* whatever tells the owner from an earlier object at its address */
    uint64_t file;     /* the address of a text that never changes, which need not be readable; or 0 */
    uint32_t kind, line;
} lc_place;

/* Announces the place if it is new. 0 if the ring is full. */
uint64_t lc_place_address(const lc_agent_thread *thread, const lc_place *place);

#endif
