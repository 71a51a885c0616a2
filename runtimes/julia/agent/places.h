/* Julia's places, from inside the process. Signal-safe. */
#ifndef LC_RUNTIMES_JULIA_AGENT_PLACES_H
#define LC_RUNTIMES_JULIA_AGENT_PLACES_H

#include "agent/sample/places.h"
#include "runtimes/julia/place_kinds.h"

/* A method instance begins with its method and its signature. */
static inline lc_place lc_compilation_of(const uint64_t *instance) {
    return (lc_place){.owner = (uintptr_t)instance, .identity = instance[0] ^ instance[1], .kind = LC_PLACE_COMPILED};
}

static inline uint64_t lc_julia_place_address(const lc_agent_thread *thread, const lc_place *place) {
    return lc_place_address(thread, LC_RUNTIME_julia, place);
}

#endif
