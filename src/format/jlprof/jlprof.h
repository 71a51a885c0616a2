/* Reads .jlprof files, which FlameGraphs.jl and ProfileView.jl save: Julia's raw samples, or a flame graph. */
#ifndef LC_FORMAT_JLPROF_JLPROF_H
#define LC_FORMAT_JLPROF_JLPROF_H

#include "format/common/importer.h"

bool lc_is_jlprof(const void *bytes, size_t length);
bool lc_read_jlprof(lc_profile *profile, const void *bytes, size_t length, lc_error *error);

#endif
