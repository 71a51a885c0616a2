/* What does not nest on a thread: ranges that may overlap or end on another thread, marks, and points of plots. */
#ifndef LC_AGENT_ZONES_RANGES_H
#define LC_AGENT_ZONES_RANGES_H

#include "agent/zones/zones.h"

typedef struct {
    double size; /* or NaN */
    bool has_color;
    uint32_t color;
} lc_range_details;

/* `key` is the caller's choice, for lc_range_end. With 0 there is no end: it is a mark or a point. */
void lc_range_start(uint64_t key, const lc_zone_description *description, lc_range_details details);
/* A key that is not open is counted as an end with no beginning. */
void lc_range_end(uint64_t key);

/* While it is paused, the process's samples are dropped and its named zones do not begin. */
void lc_pause_recording(bool paused);

#endif
