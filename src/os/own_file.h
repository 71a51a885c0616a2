/* Finding the files that are built or installed together with this executable. */
#ifndef LC_OS_OWN_FILE_H
#define LC_OS_OWN_FILE_H

#include "base/error.h"

/* The first of two paths, from this executable's folder, that exists. The caller frees it. */
char *lc_find_own_file(const char *in_build, const char *installed, lc_error *error);

#endif
