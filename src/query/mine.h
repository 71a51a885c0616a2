/* Which code is the user's own. The rules are in docs/reading.md. */
#ifndef LC_QUERY_MINE_H
#define LC_QUERY_MINE_H

#include "model/profile.h"

/* Whether the frame is mine when no option corrects it. It looks at two paths, and allocates nothing. */
bool lc_frame_is_mine(const lc_profile *profile, lc_frame_id frame);

/* Whether the frame is Julia code of a REPL, an editor or LineCost, wherever that lies. */
bool lc_frame_is_host(const lc_profile *profile, lc_frame_id frame);

/* Whether a binary or a source file lies where packages are installed. */
bool lc_path_is_installed(const lc_profile *profile, const char *path);

/* Whether it names a file, and a line of its own or of its function. */
bool lc_frame_has_source(const lc_profile *profile, lc_frame_id frame);

#endif
