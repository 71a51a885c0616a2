/* Which lines of the stored source form one statement. It is read from brackets and operators, with no parser, and in
   doubt lines stay apart. The body of a loop, a lambda or a `do` block is never part of the statement around it. */
#ifndef LC_QUERY_GROUPS_STATEMENTS_H
#define LC_QUERY_GROUPS_STATEMENTS_H

#include "base/lines.h"
#include "base/map.h"
#include "model/profile.h"

typedef LC_ARRAY(lc_line_range) lc_line_ranges;

/* Starts zeroed, apart from `profile`. It reads a file when first asked about it. */
typedef struct {
    const lc_profile *profile;
    lc_map rows;                    /* from a path to one more than its row in `files` */
    LC_ARRAY(lc_line_ranges) files; /* the statements of several lines, in order */
} lc_statements;

/* The statement at the frame's line, or zeros unless that has several lines. */
lc_line_range lc_statement_at(lc_statements *statements, lc_frame_id frame);
void lc_statements_free(lc_statements *statements);

#endif
