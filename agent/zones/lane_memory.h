/* Maps the lanes (wire/zones.h), each when a thread of this process first takes it: address space that is only reserved
   still counts against the program's limits.

   What was handed out is never unmapped, only replaced, so a thread that is late for the end of a recording writes to
   no one's harm. */
#ifndef LC_AGENT_ZONES_LANE_MEMORY_H
#define LC_AGENT_ZONES_LANE_MEMORY_H

#include "wire/zones.h"

/* NULL on failure. */
lc_lanes *lc_lane_memory_open(const lc_zone_settings *settings);
void lc_lane_memory_close(void);

/* For the lane's owner. NULL if there is no memory. Signal-safe. */
uint64_t *lc_lane_memory_words(uint32_t lane);

#endif
