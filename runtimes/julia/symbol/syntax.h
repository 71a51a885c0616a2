/* The blocks of a Julia source file, and the macros that it calls. This is a scanner and no parser: it follows
   comments, strings and brackets only as far as it must to pair each `end` with its keyword. Any text is safe to scan.
 */
#ifndef LC_RUNTIMES_JULIA_SYMBOL_SYNTAX_H
#define LC_RUNTIMES_JULIA_SYMBOL_SYNTAX_H

#include "base/strings.h"

typedef enum { LC_BLOCK_OTHER, LC_BLOCK_LOOP, LC_BLOCK_FUNCTION, LC_BLOCK_MACRO, LC_BLOCK_STRUCT } lc_julia_block_kind;

typedef struct {
    lc_julia_block_kind kind;
    lc_text name;                   /* of a function, macro or struct, without its module */
    uint32_t first_line, last_line; /* the last is 0 if the block is never closed */
    bool ends_alone;                /* its last line has nothing but `end`, closing brackets and a comment */
    bool calls_new;                 /* a struct that has constructors of its own */
} lc_julia_block;

typedef struct {
    lc_text name; /* without the @ */
    uint32_t line;
} lc_julia_macro_call;

/* It borrows the text. A zeroed one is that of an empty file. */
typedef struct {
    LC_ARRAY(lc_text) lines;
    LC_ARRAY(lc_julia_block) blocks; /* in the order in which they open */
    LC_ARRAY(lc_julia_macro_call) macro_calls;
} lc_julia_syntax;

lc_julia_syntax lc_julia_scan(const char *text);
void lc_julia_syntax_free(lc_julia_syntax *syntax);

/* Counted from 1. Empty if there is no such line. */
lc_text lc_julia_line(const lc_julia_syntax *syntax, uint32_t line);
/* The innermost block of a kind around a line, or NULL. */
const lc_julia_block *lc_julia_block_at(const lc_julia_syntax *syntax, uint32_t line, lc_julia_block_kind kind);

/* Whether a line has a name, or an operator, as a whole word before any comment. */
bool lc_julia_line_has(lc_text line, lc_text word);
/* Whether a line names a function, or has the syntax that stands for it, as `a[i]` does for getindex. */
bool lc_julia_line_calls(lc_text line, lc_text function);
/* Whether a line calls one of its function's arguments, or a field, as in `f(x)` or `generator.f(x)`. */
bool lc_julia_line_calls_variable(const lc_julia_syntax *syntax, uint32_t line);
/* Whether a line of a macro only puts its caller's code in place, as `value = $(esc(code))` does. */
bool lc_julia_line_only_interpolates(lc_text line);

#endif
