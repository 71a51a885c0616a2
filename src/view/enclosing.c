#include "view/enclosing.h"

#include <string.h>

#include "base/map.h"
#include "query/group.h"

lc_line_totals lc_enclosing_totals(const lc_selection *selection, const char *path, uint32_t last_line) {
    const lc_profile *profile = selection->profile;
    lc_groups functions = lc_group_by(selection, LC_BY_FUNCTION);
    lc_map rows = {0};
    for (size_t i = 0; i < functions.count; i++)
        *lc_map_at(&rows, lc_frame_key(profile, functions.items[i].frame, LC_BY_FUNCTION)) = (uint32_t)i + 1;
    lc_line_totals totals = {0};
    lc_string file = lc_strings_find(&profile->strings, path, strlen(path));
    for (lc_frame_id id = 1; id < profile->frames.count; id++) {
        lc_frame frame = profile->frames.items[id];
        if (frame.file != file || frame.line > last_line) continue;
        uint32_t row = lc_map_get(&rows, lc_frame_key(profile, id, LC_BY_FUNCTION));
        LC_EXTEND(totals, (size_t)frame.line + 1);
        if (row) totals.items[frame.line] = LC_MAX(totals.items[frame.line], functions.items[row - 1].total);
    }
    lc_map_free(&rows);
    LC_ARRAY_FREE(functions);
    return totals;
}
