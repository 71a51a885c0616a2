/* Reads speedscope's JSON. Each profile in the file, evented or sampled, is a thread. */
#ifndef LC_FORMAT_SPEEDSCOPE_READER_H
#define LC_FORMAT_SPEEDSCOPE_READER_H

#include "format/importer.h"

bool lc_is_speedscope(const void *bytes, size_t length);
bool lc_read_speedscope(lc_profile *profile, const void *bytes, size_t length, lc_error *error);

#endif
