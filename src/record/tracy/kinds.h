/* The kinds of zone that a Tracy client's names stand for. */
#ifndef LC_RECORD_TRACY_KINDS_H
#define LC_RECORD_TRACY_KINDS_H

#include "record/tracy/stream.h"
#include "record/zones/zone_builder.h"
#include "runtimes/record.h"

/* One client's. Set the first three fields, and free `by_name`. */
typedef struct {
    lc_profile *profile;
    lc_zone_builder *zones;
    const lc_runtime_recorder *runtime; /* that the client is, or NULL */
    lc_map by_name;                     /* a frame, plus one */
} lc_tracy_kinds;

/* The runtime with zones of its own whose interpreter has this name, or NULL. */
const lc_runtime_recorder *lc_runtime_of_tracy_client(const char *program);

/* Of a beginning, a message, a plot or a frame; or 0 if its subsystem is off. */
lc_frame_id lc_tracy_kind(lc_tracy_kinds *kinds, const lc_tracy_event *event);
/* A runtime that we started leaves out the subsystems that are off, and itself warns of any that it lacks. */
void lc_tracy_vouch_for_switches(lc_tracy_kinds *kinds, const char *switches);

#endif
