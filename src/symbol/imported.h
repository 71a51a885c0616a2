/* Names for the addresses in another tool's profile. samply and Firefox save only addresses, and leave it to the viewer
   to look them up. */
#ifndef LC_SYMBOL_IMPORTED_H
#define LC_SYMBOL_IMPORTED_H

#include "base/error.h"
#include "model/profile.h"

/* Takes names from samply's file of symbols beside `path`, which may be NULL, and else from the binaries on this
   machine whose build IDs match. A note tells what stays unnamed. A profile of any other format is left as it is. */
void lc_name_imported_addresses(lc_profile *profile, const char *path);

/* lc_load_profile, and then the above. This is how a front end gets a profile. */
lc_profile *lc_open_profile(const char *path, bool totals_only, lc_error *error);

#endif
