/* A comparison of two runs as text: red for what grew, and blue for what shrank. */
#ifndef LC_UI_TEXT_DRAW_DIFF_H
#define LC_UI_TEXT_DRAW_DIFF_H

#include "ui/text/terminal.h"
#include "view/diff.h"

lc_style lc_style_for_change(const lc_change *change);
/* The word for a change that sampling could explain, or else an empty text. */
const char *lc_noise_mark(const lc_change *change);

void lc_draw_diff(lc_terminal *terminal, const lc_diff_view *view);

#endif
