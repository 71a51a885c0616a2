#include "old_place.h"

#include <math.h>

void lc_page_old_place(lc_json_writer *json, const lc_diff *diff, lc_frame_id frame, lc_grouping by,
                       const lc_change *total) {
    const lc_old_place *old_place = diff && total->cost[LC_NEW] == 0 ? &diff->join->old_places.items[frame] : NULL;
    if (!old_place || !old_place->frame) {
        lc_json_text(json, "old_place", NULL);
        return;
    }
    const lc_profile *old = diff->join->inputs[LC_OLD].profile;
    const lc_function *function = lc_frame_function(old, old_place->frame);
    lc_json_open(json, "old_place", '{');
    lc_json_string(json, "function", old, function->name);
    lc_json_string(json, "module", old, function->module);
    lc_json_string(json, "file", old, old->frames.items[old_place->frame].file);
    lc_json_number(json, "line", by == LC_BY_LINE && old_place->line ? (double)old_place->line : NAN);
    lc_json_close(json, '}');
}
