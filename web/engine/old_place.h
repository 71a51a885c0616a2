/* Where a row of a comparison leads, if only the old run has it. */
#ifndef LC_WEB_OLD_PLACE_H
#define LC_WEB_OLD_PLACE_H

#include "query/diff/diff.h"
#include "rows.h"

/* Writes the member `old_place`: the place as the old run names it, or null if the new run has a cost there too.
   `frame` is the old run's in the join, and `total` the change in the row's total. */
void lc_page_old_place(lc_json_writer *json, const lc_diff *diff, lc_frame_id frame, lc_grouping by,
                       const lc_change *total);

#endif
