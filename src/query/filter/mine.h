/* Which code is the user's own. The rules are in docs/reading.md. */
#ifndef LC_QUERY_FILTER_MINE_H
#define LC_QUERY_FILTER_MINE_H

#include "model/profile.h"

/* Whether the frame is mine by the defaults and the profile's own rules. It looks at two paths, and allocates nothing.
 */
bool lc_frame_is_mine(const lc_profile *profile, lc_frame_id frame);

typedef struct {
    bool mine;
    size_t rank; /* of the correction that decided, or 0 */
} lc_ownership;

/* The same, for a caller that has further corrections. */
lc_ownership lc_frame_ownership(const lc_profile *profile, lc_frame_id frame);
/* Applies a --mine or a --library, unless an earlier one outranks it. Returns whether the path covers the frame. */
bool lc_correct_ownership(lc_ownership *ownership, const lc_profile *profile, lc_frame_id frame, const char *path,
                          bool mine);

/* Whether a frame in this file would be mine, if its binary were. */
bool lc_source_is_mine(const lc_profile *profile, const char *file);

/* Whether the frame is managed code of a REPL, an editor or linecost's own package, wherever that lies. */
bool lc_frame_is_host(const lc_profile *profile, lc_frame_id frame);

/* Whether a binary or a source file lies where packages are installed. */
bool lc_path_is_installed(const lc_profile *profile, const char *path);

/* Whether it names a file, and a line of its own or of its function. */
bool lc_frame_has_source(const lc_profile *profile, lc_frame_id frame);

#endif
