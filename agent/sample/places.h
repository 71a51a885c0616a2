/* Made-up addresses for the Julia frames that have no machine code. Signal-safe. */
#ifndef LC_AGENT_SAMPLE_PLACES_H
#define LC_AGENT_SAMPLE_PLACES_H

#include "agent/sample/threads.h"
#include "runtimes/julia/place_kinds.h"
#include "wire/place.h"

typedef struct {
    uint64_t outer, owner;
    uint64_t identity; /* whatever tells the owner from an earlier object at its address */
    uint64_t file;     /* the address of a text that never changes, which need not be readable; or 0 */
    uint32_t kind, line;
} lc_place;

/* A method instance begins with its method and its signature. */
static inline lc_place lc_compilation_of(const uint64_t *instance) {
    return (lc_place){.owner = (uintptr_t)instance, .identity = instance[0] ^ instance[1], .kind = LC_PLACE_COMPILED};
}

/* Announces the place if it is new. 0 if the ring is full. */
uint64_t lc_place_address(const lc_agent_thread *thread, const lc_place *place);

#endif
