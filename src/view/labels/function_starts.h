/* The line on which each frame's function starts. Where debug information lacks it, the function's runtime finds it in
 * the stored source. */
#ifndef LC_VIEW_LABELS_FUNCTION_STARTS_H
#define LC_VIEW_LABELS_FUNCTION_STARTS_H

#include "model/profile.h"

/* By frame: a line number, or 0 where it is not known. The caller frees the array. */
uint32_t *lc_find_function_starts(const lc_profile *profile);
/* By frame: for code that a macro gave, a frame of the function that uses the macro, and otherwise 0. The caller frees
   the array. A macro's own lines get one of its users; only a table by function splits them, with lc_joins_caller. */
lc_frame_id *lc_find_macro_users(const lc_profile *profile);

#endif
