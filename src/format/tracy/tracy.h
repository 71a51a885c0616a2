/* Tracy's saved files, and the text that `tracy-csvexport --unwrap` makes of one. The saved form changes with each of
   Tracy's releases, so only that tool reads it. */
#ifndef LC_FORMAT_TRACY_TRACY_H
#define LC_FORMAT_TRACY_TRACY_H

#include "format/common/importer.h"

bool lc_is_saved_tracy(const void *bytes, size_t length);
bool lc_read_saved_tracy(lc_profile *profile, const void *bytes, size_t length, lc_error *error);

bool lc_is_tracy_csv(const void *bytes, size_t length);
bool lc_read_tracy_csv(lc_profile *profile, const void *bytes, size_t length, lc_error *error);

#endif
