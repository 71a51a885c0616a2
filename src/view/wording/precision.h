/* Formats a selection's costs with only the digits that their sampling error allows. */
#ifndef LC_VIEW_WORDING_PRECISION_H
#define LC_VIEW_WORDING_PRECISION_H

#include "query/selection.h"
#include "view/wording/units.h"

static inline lc_figure lc_cost_figure(const lc_selection *selection, double cost) {
    return lc_amount_within(cost, lc_typical_margin(&selection->sampling, cost), selection->unit, selection->estimated);
}

/* Its share of `whole`. */
static inline lc_figure lc_part_figure(const lc_selection *selection, double cost, double whole) {
    return lc_share_within(cost, lc_typical_margin(&selection->sampling, cost), whole);
}

/* Its share of all that passes the filters. */
static inline lc_figure lc_cost_share_figure(const lc_selection *selection, double cost) {
    return lc_part_figure(selection, cost, selection->cost.value);
}

#endif
