/* speedscope's JSON. Each profile in the file, evented or sampled, is a thread. */
#ifndef LC_FORMAT_SPEEDSCOPE_SPEEDSCOPE_H
#define LC_FORMAT_SPEEDSCOPE_SPEEDSCOPE_H

#include <stdio.h>

#include "format/common/importer.h"
#include "query/selection.h"

bool lc_is_speedscope(const void *bytes, size_t length);
bool lc_read_speedscope(lc_profile *profile, const void *bytes, size_t length, lc_error *error);

/* The selection must have kept its rows. */
void lc_write_speedscope(FILE *stream, const lc_selection *selection);

#endif
