/* Finds loops in source text. It reads keywords, brackets and indentation, and has no parser. Lines count from 1. */
#ifndef LC_RECORD_BUILD_STALLS_LOOP_SYNTAX_H
#define LC_RECORD_BUILD_STALLS_LOOP_SYNTAX_H

#include "query/stripped_source.h"

/* The last line of the loops that start anywhere on `line`, or 0 if none does. */
uint32_t lc_end_of_loop(const lc_stripped_source *source, uint32_t line);

/* The last line of the statement that starts the line, in a language like C. */
uint32_t lc_end_of_c_statement(const lc_stripped_source *source, uint32_t line);

/* The last line of the statement that follows a macro, as in `FOR_EACH(item, list) { ... }`; or 0 if the line is not of
   that form. The text does not tell whether the macro is a loop. */
uint32_t lc_end_of_macro_block(const lc_stripped_source *source, uint32_t line);

/* Whether a loop starts on the line, or the line only closes a block. */
bool lc_bounds_loop(const lc_stripped_source *source, uint32_t line);

/* The first line of the innermost loop that holds the lines from `first` to `last`, and starts at or below `earliest`;
 * or 0. */
uint32_t lc_loop_around(const lc_stripped_source *source, uint32_t first, uint32_t last, uint32_t earliest);

/* Whether one of those lines makes a variable alternate, as `sign = -sign`, `odd = 1 - odd` and `sign *= -1` do. Each
   round then depends on the last, which the machine code no longer shows once the loop is unrolled. */
bool lc_alternates_variable(const lc_stripped_source *source, uint32_t first, uint32_t last);

typedef enum { LC_DIRECTIVE_NONE, LC_DIRECTIVE_PARALLEL, LC_DIRECTIVE_SIMD, LC_DIRECTIVE_CONCURRENT } lc_loop_directive;

/* The OpenMP directive that applies to the loop on this line. One that asks for threads and vectors is SIMD.
   Fortran's `do concurrent` counts as one too. */
lc_loop_directive lc_directive_of_loop(const lc_stripped_source *source, uint32_t line);
/* The line of the loop, for a line of its directive. Any other line stays as it is. */
uint32_t lc_past_directive(const lc_stripped_source *source, uint32_t line);

#endif
