/* A timeline's lines as text, each as wide as the terminal. */
#ifndef LC_UI_TEXT_DRAW_TIMELINE_H
#define LC_UI_TEXT_DRAW_TIMELINE_H

#include "ui/text/terminal.h"
#include "view/timeline/words.h"

void lc_draw_ruler(lc_terminal *terminal, lc_window window);
void lc_draw_track_title(lc_terminal *terminal, const lc_timeline_track *track);

/* The pieces are the row's in that window. The selected one may be NULL. `line` counts from the row's top. */
typedef struct {
    const lc_timeline *timeline;
    const lc_timeline_row *row;
    lc_window window;
    const lc_pieces *pieces;
    const lc_piece *selected;
} lc_row_picture;

void lc_draw_timeline_row(lc_terminal *terminal, const lc_row_picture *picture, size_t line);

#endif
