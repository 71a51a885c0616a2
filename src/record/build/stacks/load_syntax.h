/* Finds the statement that reads memory for a line of source. It knows only what most languages have in common: words,
   assignments, indexing, fields and calls. Lines count from 1. */
#ifndef LC_RECORD_BUILD_STACKS_LOAD_SYNTAX_H
#define LC_RECORD_BUILD_STACKS_LOAD_SYNTAX_H

#include "model/profile.h"

typedef struct {
    const char *source; /* the text of an lc_stripped_source */
    lc_language language;
    uint32_t line;
    uint32_t function_line; /* the search goes no further back */
} lc_source_line;

/* For a line that reads no memory, such as `sum += x`, the line before it that read its operand, such as `x = a[i]`.
   `address_line` is that of the code that made the address, or 0. It decides where several lines read an operand, and
   is the answer where none did. 0 if there is no answer. */
uint32_t lc_line_that_loads_operand(lc_source_line at, uint32_t address_line);

/* For a line such as `while (p)`, the first from there on that moves one of its variables along a chain, such as
   `p = p->next`; or 0. */
uint32_t lc_line_that_follows_link(lc_source_line at);

#endif
