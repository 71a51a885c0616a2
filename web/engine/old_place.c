#include "old_place.h"

#include <math.h>

static void put_text(lc_reply *reply, const char *name, const lc_profile *profile, lc_string text) {
    lc_reply_text(reply, name, text ? lc_profile_text(profile, text) : NULL);
}

void lc_reply_old_place(lc_reply *reply, const lc_diff *diff, lc_frame_id frame, lc_grouping by,
                        const lc_change *total) {
    const lc_old_place *old_place = diff && total->cost[LC_NEW] == 0 ? &diff->join->old_places.items[frame] : NULL;
    if (!old_place || !old_place->frame) {
        lc_reply_text(reply, "old_place", NULL);
        return;
    }
    const lc_profile *old = diff->join->inputs[LC_OLD].profile;
    const lc_function *function = lc_frame_function(old, old_place->frame);
    lc_reply_open(reply, "old_place", '{');
    put_text(reply, "function", old, function->name);
    put_text(reply, "module", old, function->module);
    put_text(reply, "file", old, old->frames.items[old_place->frame].file);
    lc_reply_number(reply, "line", by == LC_BY_LINE && old_place->line ? (double)old_place->line : NAN);
    lc_reply_close(reply, '}');
}
