/* Invocations as text: their figures, the first few, and a scatterplot. */
#ifndef LC_UI_TEXT_DRAW_CALLS_H
#define LC_UI_TEXT_DRAW_CALLS_H

#include "ui/text/terminal.h"
#include "view/calls.h"

/* `most_kinds` is 0 for all. */
void lc_draw_calls(lc_terminal *terminal, const lc_profile *profile, const lc_invocations *found, const char *pattern,
                   size_t most_kinds);

#endif
