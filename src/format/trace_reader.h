/* Reads Trace Event JSON. Each stretch in which a B/E or X event is the innermost of its thread is a sample.
   The file's own `samples` are a second metric. */
#ifndef LC_FORMAT_TRACE_READER_H
#define LC_FORMAT_TRACE_READER_H

#include "format/importer.h"

bool lc_is_trace(const void *bytes, size_t length);
bool lc_read_trace(lc_profile *profile, const void *bytes, size_t length, lc_error *error);

#endif
