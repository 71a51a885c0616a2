/* Announcing places: the runtimes' frames that have no machine code (wire/place.h). Signal-safe. */
#ifndef LC_AGENT_SAMPLE_PLACES_H
#define LC_AGENT_SAMPLE_PLACES_H

#include "agent/sample/threads.h"
#include "runtimes/walk.h"

/* The address that stands for the place, which is announced if it is new; or 0 if the ring is full. Its file need not
 * be readable. */
uint64_t lc_place_address(const lc_agent_thread *thread, lc_runtime_id runtime, const lc_place *place);

#endif
