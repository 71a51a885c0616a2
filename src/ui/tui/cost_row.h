/* One line of a list of costs, as the lines, callers and table screens draw it. */
#ifndef LC_UI_TUI_COST_ROW_H
#define LC_UI_TUI_COST_ROW_H

#include "ui/tui/screen.h"
#include "view/side_metrics.h"

typedef struct {
    const lc_label *label;
    const char *lead, *name; /* what stands before the name, such as its indentation; and the name as it is shown */
    double value, whole, longest_bar;
    const double *total; /* or NULL, for no such column */
    const lc_causes *causes;
} lc_cost_row;

/* `tied` counts the first rows that differ by less than chance. The caller frees the text. */
char *lc_heading_with_tie(const char *heading, size_t tied);
void lc_draw_cost_headings(lc_tui *tui, const char *value, bool has_total, const char *name);
void lc_draw_cost_row(lc_tui *tui, const lc_cost_row *row, bool is_selected);

/* Where there are ranks and room, these give the columns of a spread (which may be NULL) or their headings, to stand
   before `text`. Otherwise they copy `text`. The caller frees the result. */
char *lc_after_spread(const lc_tui *tui, const lc_rank_stats *rank_stats, const char *text);
char *lc_after_spread_headings(const lc_tui *tui, const char *text);

/* The query for lc_find_side_metrics: NULL, unless there is GPU time to show beside CPU time. */
const lc_query *lc_query_for_beside(const lc_tui *tui);
/* The columns of those values, or with NULL their headings, before `text`. It takes over `text`, which may be NULL, and
   the caller frees the result. */
char *lc_after_beside(const lc_side_metrics *side_metrics, const double *values, char *text);

/* Right, Left and `t` step through the `count` forms of the current list. False for any other action. */
bool lc_turn_list(lc_tui *tui, lc_action action, size_t *turns, size_t count);

/* The items of the current list that are in view end here. */
size_t lc_end_of_view(lc_tui *tui);

#endif
