/* Views as text. Nothing here keeps a pointer. */
#ifndef LC_UI_TEXT_DRAW_H
#define LC_UI_TEXT_DRAW_H

#include "query/quality.h"
#include "ui/text/terminal.h"
#include "view/callers.h"
#include "view/outline.h"
#include "view/report.h"
#include "view/source/listing.h"

static inline lc_style lc_style_for_label(const lc_label *label) {
    return label->is_rest ? LC_DIM : label->mine ? LC_PLACE : LC_PLAIN;
}

void lc_draw_headline(lc_terminal *terminal, const lc_summary *summary);
/* Wraps the text to the right of its tag, and rewords its hints. */
void lc_draw_paragraph(lc_terminal *terminal, lc_style style, const char *tag, const char *text);
void lc_draw_advice(lc_terminal *terminal, const lc_advice *advice);
void lc_draw_caveats(lc_terminal *terminal, const lc_summary *summary);

void lc_draw_top(lc_terminal *terminal, const lc_top_view *view);
void lc_draw_outline(lc_terminal *terminal, const lc_outline_view *view, const lc_summary *summary);
void lc_draw_callers(lc_terminal *terminal, const lc_callers_view *view, const char *pattern,
                     const lc_summary *summary);
void lc_draw_listing(lc_terminal *terminal, const lc_listing_view *view, const lc_summary *summary);
void lc_draw_info(lc_terminal *terminal, const lc_profile *profile, const lc_quality *quality, const lc_activity *heap);
/* Fills the rest of a line whose cursor is at column `indent`. */
void lc_draw_heap(lc_terminal *terminal, const lc_activity *heap, int indent);

void lc_draw_report(lc_terminal *terminal, const lc_report *report);

#endif
