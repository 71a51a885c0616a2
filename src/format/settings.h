/* A project's settings: the file linecost.conf, which says what is mine and what is a library. docs/reading.md has its
   form. */
#ifndef LC_FORMAT_SETTINGS_H
#define LC_FORMAT_SETTINGS_H

#include "base/error.h"
#include "model/profile.h"

#define LC_SETTINGS_NAME "linecost.conf"

/* Gives the profile the rules of the nearest settings at or above the working folder, and of those nearest to the
   profile's own file, which may be NULL. They replace what the profile remembers of the same files. */
bool lc_apply_settings(lc_profile *profile, const char *profile_path, lc_error *error);

/* A number that changes when those files do. */
uint64_t lc_settings_version(const char *profile_path);

#endif
