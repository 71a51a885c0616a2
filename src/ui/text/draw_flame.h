/* A flame graph in text, with its root on top. */
#ifndef LC_UI_TEXT_DRAW_FLAME_H
#define LC_UI_TEXT_DRAW_FLAME_H

#include "ui/text/terminal.h"
#include "view/diff.h"
#include "view/flame/text_layout.h"

typedef struct {
    const lc_tree *tree;
    const lc_flame *boxes;
    lc_labeller *labeller;
    const lc_flame_box *selected; /* or NULL */
    const lc_change *changes;     /* by branch, where two runs are compared; otherwise NULL */
} lc_flame_picture;

lc_label lc_label_box(const lc_flame_picture *picture, const lc_flame_box *box);

/* Draws at most `depths` lines, from depth `first`. */
void lc_draw_flame(lc_terminal *terminal, const lc_flame_picture *picture, uint32_t first, uint32_t depths);
/* One line on the colours that the graph uses. Without colour it is empty. */
void lc_draw_flame_legend(lc_terminal *terminal, const lc_flame_picture *picture);

#endif
