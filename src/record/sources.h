/* Stores the text of the user's source files in the profile, as soon as a frame first names them. */
#ifndef LC_RECORD_SOURCES_H
#define LC_RECORD_SOURCES_H

#include "base/map.h"
#include "model/profile.h"
#include "record/prefixes.h"
#include "wire/records.h"

/* Zeroed to start with. */
typedef struct {
    size_t frames_seen;
    lc_map files_seen;
    lc_prefix_finder prefixes;
    LC_ARRAY(lc_source) offers; /* whose texts the keeper owns */
    lc_map offer_by_path;       /* an index, plus one */
    LC_ARRAY(int64_t) readings; /* when a program first ran a file */
    lc_map reading_by_path;     /* an index, plus one */
} lc_source_keeper;

/* Looks at the frames that are new since the last call, whose code was compiled at that time, in ns since 1970. */
void lc_keep_sources(lc_source_keeper *keeper, lc_profile *profile, int64_t compiled_at);
/* A file that is older than its first evaluation has not changed, even if the program itself wrote it. */
void lc_note_evaluation(lc_source_keeper *keeper, lc_profile *profile, const lc_wire_evaluated *record);
/* The program's own text takes the place of the file, whoever's that is. It too is stored only if a frame names it, now
   or later. */
void lc_offer_source(lc_source_keeper *keeper, lc_profile *profile, const lc_wire_source *record);
void lc_source_keeper_free(lc_source_keeper *keeper);

#endif
