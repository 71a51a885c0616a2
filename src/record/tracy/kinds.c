#include "record/tracy/kinds.h"

#include <stdio.h>
#include <unistd.h>

#include "query/path.h"
#include "runtimes/rules.h"

#define SUBSYSTEM "TRACY"

const lc_runtime_recorder *lc_runtime_of_tracy_client(const char *program) {
    LC_FOR_RUNTIMES_WITH (id, lc_recorder_of, subsystem_of_zone)
        if (lc_starts_with(program, lc_rules_of[id]->interpreter)) return lc_recorder_of[id];
    return NULL;
}

/* A client has the path that the compiler was given. Samples have the whole of it, and the two must meet. */
static lc_string whole_path(lc_profile *profile, const char *file) {
    if (!*file || *file == '/' || !profile->info.directory) return lc_profile_intern(profile, file);
    char *whole = lc_format("%s/%s", lc_profile_text(profile, profile->info.directory), file);
    lc_fold_path(whole);
    lc_string path = lc_profile_intern(profile, access(whole, F_OK) == 0 ? whole : file);
    free(whole);
    return path;
}

static lc_frame_id kind_of_zone(const lc_tracy_kinds *kinds, const lc_tracy_name *place) {
    if (!place) return lc_zone_kind(kinds->zones, SUBSYSTEM, "", 0, 0, 0);
    const char *name = lc_tracy_text(*lc_tracy_text(place->title) ? place->title : place->function);
    const char *file = lc_tracy_text(place->file);
    char room[LC_LONGEST_SUBSYSTEM];
    const char *subsystem = kinds->runtime ? kinds->runtime->subsystem_of_zone(name, file, room) : NULL;
    if (!subsystem) subsystem = SUBSYSTEM;
    return lc_zone_kind(kinds->zones, subsystem, name, whole_path(kinds->profile, file),
                        place->line < LC_LINE_REMOVED ? place->line : 0, 0);
}

static lc_frame_id find_kind(const lc_tracy_kinds *kinds, const lc_tracy_event *event) {
    const char *name = lc_tracy_text(event->name);
    switch (event->kind) {
    case LC_TRACY_ON_BEGIN: return kind_of_zone(kinds, event->name);
    case LC_TRACY_ON_MESSAGE: return lc_zone_kind(kinds->zones, "MESSAGE", "message", 0, 0, LC_FUNCTION_MARK);
    case LC_TRACY_ON_PLOT: return lc_zone_kind(kinds->zones, "PLOT", name, 0, 0, LC_FUNCTION_PLOT);
    case LC_TRACY_ON_SECTION_ENTER: return lc_zone_kind(kinds->zones, "SECTION", "section", 0, 0, 0);
    default:
        return lc_zone_kind(kinds->zones, "FRAME", *name ? name : "frame", 0, 0,
                            event->kind == LC_TRACY_ON_FRAME ? LC_FUNCTION_MARK : 0);
    }
}

lc_frame_id lc_tracy_kind(lc_tracy_kinds *kinds, const lc_tracy_event *event) {
    uint32_t *known = lc_map_at(&kinds->by_name, lc_pair(event->kind, event->name ? event->name->number : 0));
    if (!*known) *known = find_kind(kinds, event) + 1;
    return *known - 1;
}

void lc_tracy_vouch_for_switches(lc_tracy_kinds *kinds, const char *switches) {
    for (const char *at = switches; (at = strchr(at, '-')); at++) {
        char name[LC_LONGEST_SUBSYSTEM];
        (void)snprintf(name, sizeof name, "%.*s", (int)strcspn(at + 1, ","), at + 1);
        lc_zone_kind(kinds->zones, name, name, 0, 0, 0);
    }
}
