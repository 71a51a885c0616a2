/* Trace Event JSON, as Chrome and Perfetto use it. Each stretch in which a B/E or X event is the innermost of its
   thread is read as a sample. The file's own `samples` are a second metric. */
#ifndef LC_FORMAT_TRACE_TRACE_H
#define LC_FORMAT_TRACE_TRACE_H

#include <stdio.h>

#include "format/common/importer.h"
#include "query/selection.h"

bool lc_is_trace(const void *bytes, size_t length);
bool lc_read_trace(lc_profile *profile, const void *bytes, size_t length, lc_error *error);

/* The selection must have kept its rows. */
void lc_write_trace(FILE *stream, const lc_selection *selection);

#endif
