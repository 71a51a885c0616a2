/* Reads one image's zone records (wire/zones.h) into the zone builder. */
#ifndef LC_RECORD_ZONES_EVENTS_H
#define LC_RECORD_ZONES_EVENTS_H

#include "record/build/stacks/address_space.h"
#include "record/zones/zone_builder.h"
#include "wire/zones.h"

typedef struct {
    uint64_t tick, task, handler;
} lc_lane_state;

typedef struct {
    uint64_t key;
    lc_thread_id thread;
    lc_frame_id kind;
    lc_span span;
} lc_open_range;

/* Zeroed to start with. */
typedef struct {
    LC_ARRAY(lc_frame_id) kinds;
    LC_ARRAY(lc_lane_state) lanes;
    LC_ARRAY(lc_open_range) ranges;
    lc_map range_by_key; /* an index, plus one */
    bool is_paused;      /* the program wants no samples now */
} lc_image_zones;

void lc_image_zones_add_kind(lc_image_zones *zones, lc_zone_builder *builder, lc_address_space *space,
                             const lc_wire_zone_kind *record);
/* `origin` is the profile's time 0 on CLOCK_MONOTONIC. */
void lc_image_zones_add_events(lc_image_zones *zones, lc_zone_builder *builder, lc_address_space *space,
                               lc_thread_id thread, int64_t origin, const lc_wire_events *record);
void lc_image_zones_add_range(lc_image_zones *zones, lc_zone_builder *builder, lc_thread_id thread, int64_t origin,
                              const lc_wire_range *record);
/* Ends the ranges that are still open, and frees the memory. The builder may be NULL if it was never used. */
void lc_image_zones_close(lc_image_zones *zones, lc_zone_builder *builder, int64_t time);

#endif
