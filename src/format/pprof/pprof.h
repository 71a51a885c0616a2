/* pprof's protocol buffers, as Go and profile stores use them. pprof.proto has the fields. */
#ifndef LC_FORMAT_PPROF_PPROF_H
#define LC_FORMAT_PPROF_PPROF_H

#include <stdio.h>

#include "query/selection.h"

/* These two take the bytes without their gzip. */
bool lc_is_pprof(const void *bytes, size_t length);
bool lc_read_pprof(lc_profile *profile, const void *bytes, size_t length, lc_error *error);

/* Every metric, with the selection's as the default, inside gzip. The selection must have kept its rows. */
void lc_write_pprof(FILE *stream, const lc_selection *selection);

#endif
