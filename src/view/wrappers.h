/* Who calls a small function of mine that only passes its work on, such as an `xmalloc`. Its own row says nothing of
   where the cost comes from. */
#ifndef LC_VIEW_WRAPPERS_H
#define LC_VIEW_WRAPPERS_H

#include "view/top.h"

/* Sets `called_from` in the rows of such functions and of their lines. */
void lc_name_callers_of_wrappers(lc_top_view *view);

#endif
