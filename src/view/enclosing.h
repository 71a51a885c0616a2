/* The cost of the function around each line of a file. */
#ifndef LC_VIEW_ENCLOSING_H
#define LC_VIEW_ENCLOSING_H

#include "query/selection.h"

/* By line number: the total of the costliest function that has code on the line, or 0. The caller frees the array. */
typedef LC_ARRAY(double) lc_line_totals;

lc_line_totals lc_enclosing_totals(const lc_selection *selection, const char *path, uint32_t last_line);

#endif
