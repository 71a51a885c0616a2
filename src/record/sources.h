/* Stores the text of the user's source files in the profile, as soon as a frame first names them. */
#ifndef LC_RECORD_SOURCES_H
#define LC_RECORD_SOURCES_H

#include "base/map.h"
#include "model/profile.h"

/* Zeroed to start with. */
typedef struct {
    size_t frames_seen;
    lc_map files_seen;
} lc_source_keeper;

/* Looks at the frames that are new since the last call, whose code was compiled at that time, in ns since 1970. */
void lc_keep_sources(lc_source_keeper *keeper, lc_profile *profile, int64_t compiled_at);
void lc_source_keeper_free(lc_source_keeper *keeper);

#endif
