/* Reads .cpuprofile files, from Chrome, Node, Deno and Bun: a list of nodes, or the older nested tree. */
#ifndef LC_FORMAT_V8_CPUPROFILE_H
#define LC_FORMAT_V8_CPUPROFILE_H

#include "format/common/importer.h"

bool lc_is_cpuprofile(const void *bytes, size_t length);
bool lc_read_cpuprofile(lc_profile *profile, const void *bytes, size_t length, lc_error *error);

#endif
