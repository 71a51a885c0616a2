/* Matches the files or the modules of an old run to those of a new run, even where they were renamed or moved. */
#ifndef LC_QUERY_DIFF_RENAMES_H
#define LC_QUERY_DIFF_RENAMES_H

#include "model/profile.h"

typedef enum { LC_RENAMED_FILE, LC_RENAMED_MODULE } lc_rename_kind;

/* By the old profile's string: the new profile's, or 0. No two become one. The caller frees the array.

   Equal names match first, then paths with an ending that no other has, and then those that hold the same functions,
   as `solve_v1.c` and `solve_v2.c` do. */
lc_string *lc_match_renames(const lc_profile *old, const lc_profile *new, lc_rename_kind kind);

/* The id that `to` has for a text of `from`, or 0. */
static inline lc_string lc_same_text(const lc_profile *from, lc_string id, const lc_profile *to) {
    lc_text text = lc_strings_get(&from->strings, id);
    return id ? lc_strings_find(&to->strings, text.text, text.length) : 0;
}

#endif
