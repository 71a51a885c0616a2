/* The lines that are drawn beside a list of instructions, from each jump to its target. */
#ifndef LC_VIEW_SOURCE_JUMPS_H
#define LC_VIEW_SOURCE_JUMPS_H

#include "view/source/assembly.h"
#include "view/wording/units.h"

/* Sets the rows' strokes, and the view's lanes. Shorter jumps lie nearer to the instructions. A jump whose target is
   not listed, or that finds no free lane, gets only an arrow that points up or down. */
void lc_lay_out_jumps(lc_assembly_view *view);

/* As in `│┌→`. It is equally wide for all rows of a view. */
lc_figure lc_jumps_figure(const lc_assembly_view *view, const lc_assembly_row *row, bool unicode);

#endif
