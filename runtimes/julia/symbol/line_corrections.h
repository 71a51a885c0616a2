/* Moves a Julia frame from a line that only the compiler's bookkeeping gave it to the line that its author would name.
   The rules read the source that the profile holds, so they apply to the user's code only.

   - The step of a loop has the line of `end`, and goes to the loop's header.
   - A default constructor has the line of a field, and loses it, so that its cost stays on the line that called it.
   - A macro from the function's own file leaves its own line in place of the calling line. Both get a frame.
   - A macro's line that only puts its caller's code in place loses its line too. */
#ifndef LC_RUNTIMES_JULIA_SYMBOL_LINE_CORRECTIONS_H
#define LC_RUNTIMES_JULIA_SYMBOL_LINE_CORRECTIONS_H

#include "base/map.h"
#include "model/profile.h"
#include "runtimes/julia/symbol/syntax.h"

typedef struct {
    lc_frame_id frame;
    lc_frame_id macro; /* inlined into `frame`, or 0 */
    bool needs_callee; /* several lines may have called the macro */
} lc_julia_correction;

/* Zeroed to start with. It serves one profile. */
typedef struct {
    lc_map correction_rows; /* by frame and callee, to one more than the index */
    LC_ARRAY(lc_julia_correction) corrections;
    lc_map syntax_rows; /* by the address of a source's text, likewise */
    LC_ARRAY(lc_julia_syntax) syntaxes;
} lc_julia_lines;

/* Marks a line whose cost may belong elsewhere. */
void lc_julia_doubt_line(lc_profile *profile, lc_string file, uint32_t line, const char *message);

/* The stack of a Julia frame under `caller`. */
lc_stack_id lc_julia_lines_push(lc_julia_lines *lines, lc_profile *profile, lc_stack_id caller, lc_frame_id frame);
void lc_julia_lines_free(lc_julia_lines *lines);

#endif
