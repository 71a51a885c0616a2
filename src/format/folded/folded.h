/* Folded stacks, as flame graph tools read them: `main;solve;step 12` on each line. They have no magic number, so
   their reader is tried last. */
#ifndef LC_FORMAT_FOLDED_FOLDED_H
#define LC_FORMAT_FOLDED_FOLDED_H

#include <stdio.h>

#include "format/common/importer.h"
#include "query/selection.h"

bool lc_is_folded(const void *bytes, size_t length);
bool lc_read_folded(lc_profile *profile, const void *bytes, size_t length, lc_error *error);

/* The value is the number of samples for `cpu`, and otherwise in the metric's unit. */
void lc_write_folded(FILE *stream, const lc_selection *selection);

#endif
