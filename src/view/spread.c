#include "view/spread.h"

#include <stdio.h>
#include <string.h>

enum { MIN, MEAN, MAX, SLOWEST };

const char *const lc_spread_headings[LC_SPREAD_COLUMNS] = {"min", "mean", "max", "slowest"};

static bool is_shown(const lc_selection *selection, const lc_spread *spread) {
    return spread && selection->rank_count && spread->slowest >= 0;
}

lc_figure lc_spread_cell(const lc_selection *selection, const lc_spread *spread, size_t column) {
    lc_figure cell = {""};
    if (!is_shown(selection, spread)) return cell;
    const double values[] = {[MIN] = spread->min, [MEAN] = spread->mean, [MAX] = spread->max};
    if (column < SLOWEST) return lc_amount_figure(values[column], selection->unit, selection->estimated);
    (void)snprintf(cell.text, sizeof cell.text, "rank %d", spread->slowest);
    return cell;
}

char *lc_spread_phrase(const lc_selection *selection, const lc_spread *spread) {
    if (!is_shown(selection, spread)) return lc_format("%s", "");
    return lc_format("min %s, mean %s, max %s on %s", lc_spread_cell(selection, spread, MIN).text,
                     lc_spread_cell(selection, spread, MEAN).text, lc_spread_cell(selection, spread, MAX).text,
                     lc_spread_cell(selection, spread, SLOWEST).text);
}

const lc_spread *lc_spread_of_line(const lc_selection *selection, const lc_groups *lines, const lc_label *label) {
    for (size_t i = 0; label->is_line && i < lines->count; i++) {
        const lc_frame *frame = &selection->profile->frames.items[lines->items[i].frame];
        if (frame->line == label->line && strcmp(lc_profile_text(selection->profile, frame->file), label->file) == 0)
            return &lines->items[i].spread;
    }
    return NULL;
}
