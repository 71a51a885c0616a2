/* What each loop costs with all that is in its body, for showing at its header. */
#ifndef LC_VIEW_SOURCE_LOOP_TOTALS_H
#define LC_VIEW_SOURCE_LOOP_TOTALS_H

#include "query/groups/loop_nest.h"
#include "query/selection.h"
#include "view/wording/units.h"

typedef struct {
    lc_frame_id header; /* 0 where this stands for no loop */
    uint32_t last_line, lanes;
    double total;
} lc_loop_total;

/* The caller frees the array. */
typedef LC_ARRAY(lc_loop_total) lc_loop_totals;

/* Those that have a cost. */
lc_loop_totals lc_total_loops(const lc_selection *selection);

/* `loop`, or `loop, 4 wide`; or nothing. */
lc_figure lc_loop_figure(const lc_loop_total *loop);

#endif
