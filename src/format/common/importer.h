/* What the readers of other tools' files share. Texts are copied into the profile, and need no terminator.
   The loader marks a profile `complete`, unless its reader has called lc_import_damage. */
#ifndef LC_FORMAT_COMMON_IMPORTER_H
#define LC_FORMAT_COMMON_IMPORTER_H

#include <string.h>

#include "base/buffer.h"
#include "base/error.h"
#include "model/profile.h"

/* The deepest stack, or nesting of any other kind, that a reader accepts. */
enum { LC_DEEPEST_IMPORT = 1 << 20 };

/* A place in code, as a foreign file tells it. Whatever it does not tell is zero. */
typedef struct {
    lc_text name, file;
    lc_text binary;
    lc_text module;         /* by default the binary's file name */
    uint32_t line;          /* of this place */
    uint32_t function_line; /* where the function begins; it tells apart functions of one name and file */
    uint32_t flags;         /* LC_FRAME_INLINED */
    lc_text signature;
} lc_import_place;

lc_string lc_import_text(lc_profile *profile, lc_text text);

/* JavaScript engines name their files by URL, and an editor needs the path. Any but a `file:` URL stays as it is. The
   caller frees the storage. */
lc_text lc_path_of_url(const char *url, lc_buffer *storage);

/* The function's language follows from its file's suffix. */
lc_function_id lc_import_function(lc_profile *profile, lc_import_place place);
lc_frame_id lc_import_frame(lc_profile *profile, lc_import_place place);

/* Finds the metric of that name, or adds it. Fails past LC_MAX_METRICS. */
bool lc_import_metric(lc_profile *profile, const char *name, const char *unit, lc_metric_id *id, lc_error *error);

/* The context of a thread, which is added with its process when it is new. A name that is not empty replaces the
   thread's. This searches the threads, so a reader keeps the result and does not ask for each sample. */
lc_context_id lc_import_thread(lc_profile *profile, uint32_t pid, uint32_t tid, lc_text name);

/* The nearest cost that an edge can hold. */
static inline int64_t lc_import_edge_cost(double cost) {
    return (int64_t)LC_MIN(LC_MAX(cost, -9e18), 9e18);
}

/* Notes that the format has no stacks, and what follows from that. */
void lc_import_lacks_stacks(lc_profile *profile);

/* Notes that part of the file could not be read, and where. The profile is then not complete. */
#define lc_import_damage(profile, ...) ((profile)->info.complete = false, lc_profile_add_note(profile, __VA_ARGS__))

#endif
