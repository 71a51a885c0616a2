/* Machine instructions as text. */
#ifndef LC_UI_TEXT_DRAW_ASSEMBLY_H
#define LC_UI_TEXT_DRAW_ASSEMBLY_H

#include "ui/text/terminal.h"
#include "view/source/assembly.h"

/* The widths that a view's columns need. */
typedef struct {
    int address, text, place;
} lc_assembly_widths;

lc_assembly_widths lc_measure_assembly(const lc_terminal *terminal, const lc_assembly_view *view);

/* A row from its jumps to its cause, in `room` columns. It does not end the line. Returns the room that is left. */
int lc_put_assembly_row(lc_terminal *terminal, const lc_assembly_view *view, lc_assembly_widths widths,
                        const lc_assembly_row *row, int room);

/* All rows with their costs, and what they lack. No line starts with a text of the profile's. */
void lc_draw_assembly(lc_terminal *terminal, const lc_assembly_view *view);

#endif
