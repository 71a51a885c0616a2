/* The spread of a row's own cost over the ranks of a job, as people read it. */
#ifndef LC_VIEW_SPREAD_H
#define LC_VIEW_SPREAD_H

#include "query/group.h"
#include "view/label.h"
#include "view/units.h"

/* In a narrower terminal, columns for the spread would crowd out the source. */
enum { LC_SPREAD_COLUMNS = 4, LC_WIDTH_FOR_SPREAD = 140 };

extern const char *const lc_spread_headings[LC_SPREAD_COLUMNS];

/* Both are empty if `spread` is NULL, or no rank has any of the cost. */
lc_figure lc_spread_cell(const lc_selection *selection, const lc_spread *spread, size_t column);
/* `min 100 ms, mean 200 ms, max 300 ms on rank 2`. The caller frees it. */
char *lc_spread_phrase(const lc_selection *selection, const lc_spread *spread);

/* Of the selection's groups by line, the spread of the one that has this label; or NULL. */
const lc_spread *lc_spread_of_line(const lc_selection *selection, const lc_groups *lines, const lc_label *label);

#endif
