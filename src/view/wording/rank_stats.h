/* The minimum, mean and maximum of a row's cost over ranks, as table cells and as a phrase. */
#ifndef LC_VIEW_WORDING_RANK_STATS_H
#define LC_VIEW_WORDING_RANK_STATS_H

#include "query/groups/group.h"
#include "view/labels/label.h"
#include "view/wording/units.h"

/* In a narrower terminal, these columns would crowd out the source. */
enum { LC_RANK_STATS_COLUMNS = 4, LC_WIDTH_FOR_RANK_STATS = 140 };

extern const char *const lc_rank_stats_headings[LC_RANK_STATS_COLUMNS];

/* Both are empty if `rank_stats` is NULL, or no rank has any of the cost. */
lc_figure lc_rank_stats_cell(const lc_selection *selection, const lc_rank_stats *rank_stats, size_t column);
/* `min 100 ms, mean 200 ms, max 300 ms on rank 2`. The caller frees it. */
char *lc_rank_stats_phrase(const lc_selection *selection, const lc_rank_stats *rank_stats);

/* Of the selection's groups by line, the statistics of the one that has this label; or NULL. */
const lc_rank_stats *lc_rank_stats_of_line(const lc_selection *selection, const lc_groups *lines,
                                           const lc_label *label);

#endif
