/* A table of costs, as the report draws it. */
#ifndef LC_UI_TEXT_DRAW_TOP_H
#define LC_UI_TEXT_DRAW_TOP_H

#include "ui/text/terminal.h"
#include "view/top.h"

typedef struct {
    bool with_totals;
    bool brief; /* only its first rows, with no headings */
    /* Of the findings that have a stake, those that may lie under their rows; or NULL for all. */
    const lc_line_findings *allowed;
} lc_rows_layout;

void lc_draw_rows(lc_terminal *terminal, const lc_top_view *view, lc_rows_layout layout);
/* Says so if the first rows cannot be told apart. */
void lc_draw_tie(lc_terminal *terminal, const lc_top_view *view);

#endif
