#include "view/wording/rank_stats.h"

#include <stdio.h>
#include <string.h>

enum { MIN, MEAN, MAX, SLOWEST };

const char *const lc_rank_stats_headings[LC_RANK_STATS_COLUMNS] = {"min", "mean", "max", "slowest"};

static bool is_shown(const lc_selection *selection, const lc_rank_stats *rank_stats) {
    return rank_stats && selection->rank_count && rank_stats->slowest >= 0;
}

lc_figure lc_rank_stats_cell(const lc_selection *selection, const lc_rank_stats *rank_stats, size_t column) {
    lc_figure cell = {""};
    if (!is_shown(selection, rank_stats)) return cell;
    const double values[] = {[MIN] = rank_stats->min, [MEAN] = rank_stats->mean, [MAX] = rank_stats->max};
    if (column < SLOWEST) return lc_amount_figure(values[column], selection->unit, selection->estimated);
    (void)snprintf(cell.text, sizeof cell.text, "rank %d", rank_stats->slowest);
    return cell;
}

char *lc_rank_stats_phrase(const lc_selection *selection, const lc_rank_stats *rank_stats) {
    if (!is_shown(selection, rank_stats)) return lc_format("%s", "");
    return lc_format("min %s, mean %s, max %s on %s", lc_rank_stats_cell(selection, rank_stats, MIN).text,
                     lc_rank_stats_cell(selection, rank_stats, MEAN).text,
                     lc_rank_stats_cell(selection, rank_stats, MAX).text,
                     lc_rank_stats_cell(selection, rank_stats, SLOWEST).text);
}

const lc_rank_stats *lc_rank_stats_of_line(const lc_selection *selection, const lc_groups *lines,
                                           const lc_label *label) {
    for (size_t i = 0; label->is_line && i < lines->count; i++) {
        const lc_frame *frame = &selection->profile->frames.items[lines->items[i].frame];
        if (frame->line == label->line && strcmp(lc_profile_text(selection->profile, frame->file), label->file) == 0)
            return &lines->items[i].rank_stats;
    }
    return NULL;
}
