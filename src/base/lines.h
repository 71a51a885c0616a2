/* The lines of a source text, whichever way they end. Each line points into the text. */
#ifndef LC_BASE_LINES_H
#define LC_BASE_LINES_H

#include "base/strings.h"

/* Line 1 is item 0. The caller frees the array. */
typedef LC_ARRAY(lc_text) lc_lines;

typedef struct {
    uint32_t first, last;
} lc_line_range;

lc_lines lc_split_lines(const char *text, size_t length);

#endif
