/* Zones, for every interface that a program may use to mark them. They nest on each thread, or in Julia on each task.
   These keep errno, and do nothing while zones are not being recorded. */
#ifndef LC_AGENT_ZONES_ZONES_H
#define LC_AGENT_ZONES_ZONES_H

#include "agent/zones/lane.h"

/* The texts are copied, and any may be NULL. With no file, the place is the first line of the user's that begins it. */
typedef struct {
    const char *subsystem, *name, *file;
    uint32_t line;
    uint32_t flags;     /* as in lc_wire_zone_kind */
    const void *caller; /* or NULL. It keeps apart the places that use one name and give no file. */
} lc_zone_description;

/* What lc_zone_begin remembers of a description. It starts as 0. */
typedef _Atomic uint64_t lc_zone_handle;

/* Pass it to lc_zone_end, which may be on another thread if a task has moved. 0 needs no end. */
typedef uint64_t lc_zone;

extern _Atomic bool lc_zones_are_paused __attribute__((visibility("hidden")));

/* A hash of the thread's open zones, which tells apart what one stack does in each. A zone that is never ended changes
   it for good, which does no harm. */
extern _Thread_local uint64_t lc_zone_path __attribute__((visibility("hidden")));

static inline bool lc_zones_are_wanted(void) {
    return atomic_load_explicit(&lc_zone_image, memory_order_relaxed);
}

/* A handle always goes with equal descriptions. With NULL, the texts are hashed on each call. */
lc_zone lc_zone_begin(const lc_zone_description *description, lc_zone_handle *handle);
/* Zones inside it that were jumped out of end with it. */
void lc_zone_end(lc_zone zone);

/* These describe the zone that the thread last began and has not ended. Each text adds a line. */
void lc_zone_set_size(double size);
void lc_zone_add_text(const char *text, size_t length);
void lc_zone_set_color(uint32_t rgb);
/* Adds the name of the function at an address as a line of text. */
void lc_zone_add_function(uint64_t address);

/* header.c: gives linecost.h's zones their calls, in every library that is or will be loaded. */
void lc_header_zones_install(void);
void lc_header_zones_on_library_load(void);

/* lc_zone_begin in two steps. The first gives a handle of this recording, or 0; its low half is 0 if the zone is off.
 */
uint64_t lc_zone_kind_of(const lc_zone_description *description);
lc_zone lc_zone_begin_known(uint64_t handle);

static inline bool lc_zone_handle_is_current(uint64_t handle) {
    return handle >> 32 == atomic_load_explicit(&lc_zone_image, memory_order_relaxed);
}

#endif
