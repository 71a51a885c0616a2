/* Reads .heapprofile files, from V8's sampling heap profiler: `node --heap-prof`, or Chrome's Memory panel. */
#ifndef LC_FORMAT_V8_HEAPPROFILE_H
#define LC_FORMAT_V8_HEAPPROFILE_H

#include "format/common/importer.h"

bool lc_is_heapprofile(const void *bytes, size_t length);
bool lc_read_heapprofile(lc_profile *profile, const void *bytes, size_t length, lc_error *error);

#endif
