/* What Python's cProfile and profile save, and its module pstats reads. */
#ifndef LC_FORMAT_PSTATS_PSTATS_H
#define LC_FORMAT_PSTATS_PSTATS_H

#include "format/common/importer.h"

bool lc_is_pstats(const void *bytes, size_t length);
bool lc_read_pstats(lc_profile *profile, const void *bytes, size_t length, lc_error *error);

#endif
