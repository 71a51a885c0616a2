/* What the text of one line of Julia shows. Stacks say what a line spent its time on, and these tell the slow use of an
   operation from a sound one. Each is false for an empty text, so a line without source gets no such finding. */
#ifndef LC_RUNTIMES_JULIA_RECORD_ADVICE_LINE_SYNTAX_H
#define LC_RUNTIMES_JULIA_RECORD_ADVICE_LINE_SYNTAX_H

#include "base/strings.h"

/* The line without its comment. The caller frees it. */
char *lc_julia_code_in(lc_text line);

/* The variable that is given a value made from its old one, as in `s *= t` or `v = vcat(v, x)`; or an empty text. */
lc_text lc_updated_variable(const char *code);
/* As in `x[2:end]` or `A[:, j]`. */
bool lc_indexes_by_range(const char *code);
/* The array that a broadcast both writes and takes slices of, as in `u[2:n] .= u[1:n-1]`; or an empty text. */
lc_text lc_array_sliced_into_itself(const char *code);
/* As in `A[i, :]`. */
bool lc_indexes_row(const char *code);
/* Whether a result is put into a container or a field, and so cannot share its memory with the next. */
bool lc_stores_result(const char *code);
/* Whether each slice is stored or changed as it is, as in `push!(all, x[a:b])` or `sort!(x[a:b])`. */
bool lc_needs_its_slices(const char *code);
/* As in `[zeros(n) for _ in 1:m]`, whose arrays are all kept. */
bool lc_collects_arrays(const char *code);
/* For a line that assigns a variable: whether the lines `after` it put that into a container or a field, and whether
   they change its elements. */
bool lc_result_is_kept(const char *code, const char *after);
bool lc_result_is_changed(const char *code, const char *after);
/* As in `Int[]` or `similar(x, 0)`. */
bool lc_makes_empty_array(const char *code);
/* As in `a * x + y`. */
bool lc_has_several_operators(const char *code);
/* The name of a function such as `sum` whose argument is a broadcast or a comprehension; or NULL. */
const char *lc_reduction_of_new_array(const char *code);
/* As in `println(io, "$a $b")`. */
bool lc_prints_interpolation(const char *code);
/* As in `check(ok, "$x is too large")`: a sentence with a value in it, as a later argument of a call. */
bool lc_passes_message(const char *code);
/* As in `abs(z)^2`. */
bool lc_squares_abs(const char *code);
/* For `trunc(Int, a / b)` it is "div", and "fld" or "cld" for `floor` or `ceil`. Otherwise NULL. */
const char *lc_integer_division_for(const char *code);

#endif
