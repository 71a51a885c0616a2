/* Remembers which subsystems the zones of a recording had, so that a misspelled one in --zones gets a note. */
#ifndef LC_RECORD_ZONES_SUBSYSTEMS_H
#define LC_RECORD_ZONES_SUBSYSTEMS_H

#include "base/map.h"
#include "model/profile.h"

/* Zeroed to start with, apart from `switches`, which is borrowed. */
typedef struct {
    const char *switches;
    LC_ARRAY(lc_string) met;
    lc_map is_met;
} lc_subsystems;

/* Returns whether it is on. The empty name always is. */
bool lc_subsystems_meet(lc_subsystems *subsystems, lc_profile *profile, const char *name);

/* Notes the switches that named no subsystem, or that there were no zones; and frees the memory. */
void lc_subsystems_close(lc_subsystems *subsystems, lc_profile *profile, uint64_t zone_count);

#endif
