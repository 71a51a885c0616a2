/* Invocations as text: their figures, the first few, and a scatterplot. */
#ifndef LC_UI_TEXT_DRAW_CALLS_H
#define LC_UI_TEXT_DRAW_CALLS_H

#include "ui/text/terminal.h"
#include "view/calls.h"

/* Either limit may be 0 for none. The scatterplot shrinks to keep within the lines. */
void lc_draw_calls(lc_terminal *terminal, const lc_profile *profile, const lc_invocations *found, const char *pattern,
                   size_t most_kinds, int most_lines);

#endif
