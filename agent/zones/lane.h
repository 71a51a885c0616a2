/* Writing the calling thread's zone events to its lane (wire/zones.h). These keep errno. An event that interrupts
   another on its thread, from a handler of the program's, is counted as lost; so is one that a handler jumps out of. */
#ifndef LC_AGENT_ZONES_LANE_H
#define LC_AGENT_ZONES_LANE_H

#include <stddef.h>

#include "wire/zones.h"

/* The image in which zones are being recorded, or 0. */
extern _Atomic uint32_t lc_zone_image __attribute__((visibility("hidden")));

/* For a new recording, or a child of fork. They need the agent's lock. The first is false if zones are not wanted. */
bool lc_lanes_open(void);
void lc_lanes_after_fork(void);
void lc_lanes_close(void);

/* A beginning or an end, now. False if it was lost. */
bool lc_lane_write_event(lc_event_type type, uint32_t kind);
/* The same in fewer steps, outside Julia. Where more are needed, it does nothing and gives false. */
bool lc_lane_write_fast(lc_event_type type, uint32_t kind);
/* An event with bytes after it. */
void lc_lane_write_bytes(lc_event_type type, const void *bytes, size_t length);
void lc_lane_count_lost(void);

/* Has the recorder take in the zones of this thread or task so far, before the next record in the ring. */
void lc_lane_flush(void);

/* From a thread that is ending. */
void lc_lane_release(void);

#endif
