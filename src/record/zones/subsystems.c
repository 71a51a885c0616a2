#include "record/zones/subsystems.h"

#include <string.h>

#include "base/buffer.h"
#include "runtimes/record.h"
#include "wire/zones.h"

enum { MOST_LISTED = 40 };

bool lc_subsystems_meet(lc_subsystems *subsystems, lc_profile *profile, const char *name) {
    if (!*name) return true;
    lc_string id = lc_profile_intern(profile, name);
    uint32_t *is_met = lc_map_at(&subsystems->is_met, id);
    if (!*is_met) LC_PUSH(subsystems->met, id);
    *is_met = true;
    return lc_subsystem_is_on(subsystems->switches, name);
}

static void note_no_zones(lc_profile *profile) {
    lc_buffer others = {0};
    LC_FOR_RUNTIMES_WITH (id, lc_recorder_of, zone_macro)
        lc_buffer_format(&others, " and %s in %s", lc_recorder_of[id]->zone_macro, lc_runtimes[id]->name);
    lc_profile_add_note(profile, "The program marked no zones. LC_ZONE in linecost.h%s do that.",
                        lc_buffer_text(&others));
    LC_ARRAY_FREE(others);
}

void lc_subsystems_close(lc_subsystems *subsystems, lc_profile *profile, uint64_t zone_count) {
    lc_buffer unknown = {0}, met = {0};
    for (const char *at = subsystems->switches; *at; at += *at == ',') {
        at += *at == '+' || *at == '-';
        size_t length = strcspn(at, ",");
        if (length && !lc_map_get(&subsystems->is_met, lc_intern_bytes(&profile->strings, at, length)))
            lc_buffer_format(&unknown, "%s%.*s", unknown.count ? ", " : "", (int)length, at);
        at += length;
    }
    for (size_t i = 0; i < LC_MIN(subsystems->met.count, (size_t)MOST_LISTED); i++)
        lc_buffer_format(&met, "%s%s", i ? ", " : "", lc_profile_text(profile, subsystems->met.items[i]));
    if (unknown.count)
        lc_profile_add_note(profile, "No zone had the subsystem %s. Those seen: %s.", lc_buffer_text(&unknown),
                            met.count ? lc_buffer_text(&met) : "none");
    else if (!zone_count && !met.count)
        note_no_zones(profile);
    LC_ARRAY_FREE(unknown);
    LC_ARRAY_FREE(met);
    LC_ARRAY_FREE(subsystems->met);
    lc_map_free(&subsystems->is_met);
}
