/* Finds loops in source text. It reads keywords, brackets and indentation, and has no parser. Lines count from 1. */
#ifndef LC_RECORD_BUILD_STALLS_LOOP_SYNTAX_H
#define LC_RECORD_BUILD_STALLS_LOOP_SYNTAX_H

#include "base/lines.h"
#include "model/profile.h"

/* The last line of the loop that starts on `line`, or 0 if none does. */
uint32_t lc_end_of_loop(const lc_lines *source, lc_language language, uint32_t line);

/* Whether a loop starts on the line, or the line only closes a block. */
bool lc_bounds_loop(const lc_lines *source, lc_language language, uint32_t line);

/* The first line of the innermost loop that holds the lines from `first` to `last`, and starts at or below `earliest`;
 * or 0. */
uint32_t lc_loop_around(const lc_lines *source, lc_language language, uint32_t first, uint32_t last, uint32_t earliest);

#endif
