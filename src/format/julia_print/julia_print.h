/* The text of Julia's Profile.print, as a tree or a flat table, with whatever a terminal showed around it. */
#ifndef LC_FORMAT_JULIA_PRINT_JULIA_PRINT_H
#define LC_FORMAT_JULIA_PRINT_JULIA_PRINT_H

#include "format/common/importer.h"

bool lc_is_julia_print(const void *bytes, size_t length);
bool lc_read_julia_print(lc_profile *profile, const void *bytes, size_t length, lc_error *error);

#endif
