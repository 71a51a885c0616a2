/* One row of Profile.print, and the paths that it has shortened to fit the terminal. */
#ifndef LC_FORMAT_JULIA_PRINT_ROWS_H
#define LC_FORMAT_JULIA_PRINT_ROWS_H

#include "format/common/text.h"

#define LC_JULIA_BAR "╎"
/* Counts are bytes too. Up to here a double holds them exactly. */
#define LC_JULIA_LARGEST_COUNT (UINT64_C(1) << 53)

typedef struct {
    bool flat;
    uint64_t count;
    uint64_t own;   /* the column Overhead */
    uint64_t depth; /* in a tree */
    lc_import_place place;
} lc_julia_row;

/* Prose can look like a flat row, so one is taken only `in_table`. */
bool lc_parse_julia_row(lc_text line, bool in_table, lc_julia_row *row);

/* The fullest of `paths` that `path` stands for, or itself where they do not agree. One file is cut differently from
   row to row: `…tors/springs.jl`, `…ators/springs.jl`. */
lc_string lc_restore_julia_path(const lc_strings *paths, lc_string path);

/* Whether what is left of a shortened path shows it to be Julia's own. */
bool lc_is_shortened_julia_library(lc_text path);

#endif
