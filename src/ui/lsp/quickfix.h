/* Costs as `file:line: message`, which editors read as they do a compiler's errors. */
#ifndef LC_UI_LSP_QUICKFIX_H
#define LC_UI_LSP_QUICKFIX_H

#include <stdio.h>

#include "view/top.h"

/* Leaves out the rows that have no line or no cost of their own. A path that leads nowhere on this machine is looked
   for under the working folder. */
void lc_write_quickfix(FILE *stream, const lc_top_view *view);

#endif
