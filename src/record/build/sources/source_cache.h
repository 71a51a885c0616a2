/* Stores the text of the user's source files in the profile, as soon as a frame first names them, and marks those that
   may not be the text that ran. Files are read earlier than that where they are known, in case they are edited during
   the run. */
#ifndef LC_RECORD_BUILD_SOURCES_SOURCE_CACHE_H
#define LC_RECORD_BUILD_SOURCES_SOURCE_CACHE_H

#include "base/buffer.h"
#include "base/map.h"
#include "model/profile.h"
#include "record/build/sources/prefixes.h"
#include "record/build/sources/source_times.h"
#include "symbol/symbolizer.h"
#include "wire/records.h"

/* A file as it was when it was first read. */
typedef struct {
    lc_buffer text;
    lc_source_times times;
    bool exists;
    bool is_stale; /* some code that ran came from another text */
    bool is_dated; /* its time has been held against that at which a program read it */
} lc_source_snapshot;

/* Zeroed to start with. */
typedef struct {
    size_t frames_seen;
    lc_map files_seen;
    lc_map pairs_checked; /* of a file and a binary */
    lc_prefix_finder prefixes;
    LC_ARRAY(lc_source) offers;             /* whose texts the cache owns */
    lc_map offer_by_path;                   /* an index, plus one */
    lc_strings snapshot_paths;              /* apart from the profile's, which gets only the files that frames name */
    LC_ARRAY(lc_source_snapshot) snapshots; /* by those paths */
    size_t files_read_early, bytes_read_early;
    LC_ARRAY(int64_t) build_times;
    lc_map build_time_by_binary; /* an index, plus one */
} lc_source_cache;

/* Where frames came from. */
typedef struct {
    pid_t pid;          /* or 0 */
    int64_t started_at; /* of the process, in ns since 1970 */
    lc_binary *binary;  /* or NULL */
    uint64_t address;   /* as the binary counts */
} lc_code_origin;

/* Looks at the frames that are new since the last call. */
void lc_keep_sources(lc_source_cache *cache, lc_profile *profile, lc_code_origin origin);
/* Reads the file at once. One that is older than its evaluation has not changed, even if the program itself wrote it.
 */
void lc_note_evaluation(lc_source_cache *cache, lc_profile *profile, const lc_wire_evaluated *record);
/* The program's own text takes the place of the file, whoever's that is. It too is stored only if a frame names it, now
   or later. */
void lc_offer_source(lc_source_cache *cache, lc_profile *profile, const lc_wire_source *record);
void lc_source_cache_free(lc_source_cache *cache);

#endif
