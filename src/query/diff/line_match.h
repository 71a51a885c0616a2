/* Which line of a new text each line of an old one became. */
#ifndef LC_QUERY_DIFF_LINE_MATCH_H
#define LC_QUERY_DIFF_LINE_MATCH_H

#include "base/lines.h"

/* By old line number: the new one, or 0 for a line that was removed. No two lines become one. Spaces do not count, a
   block may have moved, and an edited line becomes the one that took its place. The caller frees the array. */
uint32_t *lc_match_lines(const lc_lines *old, const lc_lines *new);

/* Where to open the new text for an old line, given those numbers. A line that was removed leads to the one after the
   last above it that was kept. */
uint32_t lc_line_to_open(const uint32_t *numbers, uint32_t old_line);
/* The same, from the two texts. A line that the old text lacks keeps its number. */
uint32_t lc_line_after_edit(lc_text old, lc_text new, uint32_t old_line);

#endif
