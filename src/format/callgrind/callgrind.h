/* The format of Callgrind, Cachegrind and Xdebug. It has no stacks: a line's own cost is read as a sample of one
   frame, and the cost of a call as an edge. */
#ifndef LC_FORMAT_CALLGRIND_CALLGRIND_H
#define LC_FORMAT_CALLGRIND_CALLGRIND_H

#include <stdio.h>

#include "format/common/importer.h"
#include "query/selection.h"

bool lc_is_callgrind(const void *bytes, size_t length);
bool lc_read_callgrind(lc_profile *profile, const void *bytes, size_t length, lc_error *error);

/* The selection must have kept its rows. */
void lc_write_callgrind(FILE *stream, const lc_selection *selection);

#endif
