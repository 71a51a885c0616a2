/* Callers and callees as rows, costliest first. A view owns its rows, and borrows the selection. */
#ifndef LC_VIEW_CALLERS_H
#define LC_VIEW_CALLERS_H

#include "view/order.h"

typedef struct {
    lc_label label;
    lc_frame_id frame;
    lc_cost cost;
    lc_causes causes;
} lc_call_row;

typedef LC_ARRAY(lc_call_row) lc_call_rows;

typedef struct {
    const lc_selection *selection;
    lc_cost total; /* of the samples that have a match; each list adds up to it */
    lc_call_rows callers, callees;
    lc_labeller labeller;
} lc_callers_view;

/* Fails on a bad pattern, and on one that matches no frame. */
bool lc_view_callers(const lc_selection *selection, const char *pattern, lc_order order, lc_callers_view *view,
                     lc_error *error);
void lc_callers_view_free(lc_callers_view *view);

#endif
