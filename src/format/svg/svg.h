/* A flame graph as one picture, with no script. */
#ifndef LC_FORMAT_SVG_SVG_H
#define LC_FORMAT_SVG_SVG_H

#include <stdio.h>

#include "query/selection.h"

void lc_write_svg(FILE *stream, const lc_selection *selection);

#endif
