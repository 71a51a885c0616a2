/* Reads the format of Callgrind, Cachegrind and Xdebug. It has no stacks: a line's own cost becomes a sample of one
   frame, and the cost of a call an edge. */
#ifndef LC_FORMAT_CALLGRIND_READER_H
#define LC_FORMAT_CALLGRIND_READER_H

#include "format/importer.h"

bool lc_callgrind_recognises(const void *bytes, size_t length);
bool lc_read_callgrind(lc_profile *profile, const void *bytes, size_t length, lc_error *error);

#endif
