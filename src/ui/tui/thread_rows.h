/* The rows for threads or ranks in the Time view. A zeroed one shows all of them. */
#ifndef LC_UI_TUI_THREAD_ROWS_H
#define LC_UI_TUI_THREAD_ROWS_H

#include "ui/tui/screen.h"
#include "view/timeline/thread_chart.h"

typedef struct {
    lc_thread_chart chart; /* it has no rows for a program of one thread */
    size_t selected;
    LC_ARRAY(lc_member_range) opened; /* bands, each within the one before */
} lc_thread_rows;

/* Labels take the columns that the chart leaves. */
void lc_thread_rows_prepare(lc_tui *tui, lc_thread_rows *self, int most_rows);
void lc_thread_rows_draw(lc_tui *tui, const lc_thread_rows *self);
/* Two lines: the selected row at that column, and the legend. */
void lc_thread_rows_explain(lc_tui *tui, const lc_thread_rows *self, size_t column);
/* Returns whether the action was theirs. It may release the screen. */
bool lc_thread_rows_act(lc_tui *tui, lc_thread_rows *self, lc_action action);

#endif
