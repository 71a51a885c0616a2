/* A query as the options that would ask it, and a row as the filter that would match it. */
#ifndef LC_VIEW_FLAGS_H
#define LC_VIEW_FLAGS_H

#include "base/shell_word.h"
#include "view/label.h"

/* Quoted for a shell, each with a space before it. It leaves out the grouping and the limit. */
void lc_write_flags(const lc_query *query, lc_buffer *flags);

/* The PATTERN for the frames of a row, or NULL if it stands for none. */
const char *lc_pattern_for(lc_arena *arena, const lc_label *label, lc_grouping by);

#endif
