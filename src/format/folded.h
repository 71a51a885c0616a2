/* Folded stacks, as flame graph tools read them: `main;solve;step 12` on each line. */
#ifndef LC_FORMAT_FOLDED_H
#define LC_FORMAT_FOLDED_H

#include <stdio.h>

#include "query/selection.h"

/* The value is the number of samples for `cpu`, and otherwise in the metric's unit. */
void lc_write_folded(FILE *stream, const lc_selection *selection);

#endif
