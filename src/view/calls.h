/* `linecost calls`: the invocations that a pattern names, and their scatterplot. */
#ifndef LC_VIEW_CALLS_H
#define LC_VIEW_CALLS_H

#include "query/selection.h"
#include "query/spans/invocations.h"
#include "view/wording/units.h"

/* Fails, saying what there is instead, if the pattern names no invocation. */
bool lc_view_calls(const lc_selection *selection, const char *pattern, lc_invocations *found, lc_error *error);

/* `size^2.0`, or empty. */
lc_figure lc_power_figure(lc_power_law growth);
/* `Time grows as size^2.0.`, or empty. */
lc_figure lc_growth_sentence(lc_power_law growth);

/* As in `zone`, `tracked call` or `GPU work`. */
const char *lc_span_noun(uint32_t function_flags);

typedef struct {
    double low, high;
    bool logarithmic;
} lc_axis;

/* The value that lies this share of the way along. */
double lc_axis_value(lc_axis axis, double share);

/* Time against size; or where sizes do not differ, against when each began. The first row of cells is the lowest. */
typedef struct {
    bool by_size;
    lc_axis x, y;
    uint32_t *counts; /* by cell, row after row */
    int *fitted;      /* by column: the row of the fitted growth, or -1 */
} lc_scatter;

/* It has no cells for five invocations or fewer. The first cell's middle is an axis's `low`, and the last's `high`. */
lc_scatter lc_scatter_for(const lc_invocations *found, int width, int height);
lc_figure lc_scatter_x_figure(const lc_scatter *scatter, double share);
void lc_scatter_free(lc_scatter *scatter);

#endif
