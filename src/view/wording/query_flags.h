/* Writes a query as command-line options, and a row as the pattern that matches it. */
#ifndef LC_VIEW_WORDING_QUERY_FLAGS_H
#define LC_VIEW_WORDING_QUERY_FLAGS_H

#include "base/shell_word.h"
#include "view/labels/label.h"

/* Quoted for a shell, each with a space before it. It leaves out the grouping and the limit. */
void lc_write_flags(const lc_query *query, lc_buffer *flags);

/* The PATTERN for the frames of a row, or NULL if it stands for none. */
const char *lc_pattern_for(lc_arena *arena, const lc_label *label, lc_grouping by);

#endif
