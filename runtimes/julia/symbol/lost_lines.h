/* Finds the statement of Julia 1.12 code whose line is missing from its DWARF. Julia loses lines in two ways:

   - A call that passes an immutable struct of pointers, such as an UpperTriangular or a closure, gets the line of its
     function's header, without the calls that were inlined on the way to it.
   - A closure that is sent to another process arrives with no lines. Its code is in the file `none`, and only the calls
     that are inlined into it have their own.

   The running Julia still lists every statement with its place, though not with its address. So the candidates are the
   statements that fit what DWARF has left, or whose source names the callee, and the code around the address tells
   those apart. */
#ifndef LC_RUNTIMES_JULIA_SYMBOL_LOST_LINES_H
#define LC_RUNTIMES_JULIA_SYMBOL_LOST_LINES_H

#include "runtimes/julia/symbol/installation.h"
#include "runtimes/julia/symbol/process/process.h"
#include "runtimes/julia/symbol/syntax.h"
#include "symbol/binary.h"
#include "symbol/dwarf/scopes.h"

/* A row of the line table, and the indexes of the first and the last statement that fit it. */
typedef struct {
    uint64_t start, end;
    uint32_t first, last;
} lc_known_code;

/* What has been read of the function that was last asked about, and of source files. Zeroed to start with. */
typedef struct {
    const lc_binary *binary;
    const lc_julia_process *process;
    uint64_t entry;
    lc_julia_statements statements;
    LC_ARRAY(uint64_t) keys; /* by statement: a hash of the lines that its DWARF would have */
    lc_map keys_with_code;
    LC_ARRAY(lc_known_code) known; /* by address */

    lc_map calls; /* by a hash of a function and a statement: the low half of the address that was last given it */
    lc_map syntax_rows; /* by path, to one more than the index */
    LC_ARRAY(lc_julia_syntax) syntaxes;
    lc_arena texts;
} lc_julia_lost_lines;

typedef struct {
    lc_profile *profile;
    lc_binary *binary;
    lc_julia_installation *installation;
    lc_julia_process *process;
    uint64_t load_bias, address;
    const lc_scope_lines *places; /* of the address */
    const char *callee;           /* the name of the function that it calls, or NULL if that is not known */
} lc_lost_line_question;

/* Whether the function that the address calls may tell more of its line. */
bool lc_julia_line_depends_on_callee(const lc_scope_lines *places);
/* Whether it stands for a line that was lost on the way from another process. */
bool lc_julia_position_is_lost(lc_position position);

/* The frames of the statement, outermost first, and how many. They hold until the next call. Gives none if DWARF is
   right, or nothing better is known. Where the line stays in doubt, the profile gets a finding that says so. */
const lc_julia_frame *lc_find_lost_julia_line(lc_julia_lost_lines *lost, lc_lost_line_question question, size_t *count);
void lc_julia_lost_lines_free(lc_julia_lost_lines *lost);

#endif
