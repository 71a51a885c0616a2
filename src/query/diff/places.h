/* Where each place in an old run's code is in a new run's. A matcher borrows both profiles. */
#ifndef LC_QUERY_DIFF_PLACES_H
#define LC_QUERY_DIFF_PLACES_H

#include "base/lines.h"
#include "base/map.h"
#include "model/profile.h"

typedef struct {
    lc_lines lines;    /* of the old text, if that is stored */
    uint32_t *numbers; /* from lc_match_lines, or NULL unless both texts are stored */
} lc_file_match;

typedef struct {
    const lc_profile *old, *new;
    lc_string *files, *modules; /* from lc_match_renames */
    lc_map match_rows;          /* from an old path to one more than its row in `matches` */
    LC_ARRAY(lc_file_match) matches;
    lc_map old_starts, new_starts; /* from a file and a name to the function's first line */
} lc_place_matcher;

lc_place_matcher lc_place_matcher_for(const lc_profile *old, const lc_profile *new);
void lc_place_matcher_free(lc_place_matcher *matcher);

/* The new number of a line of the old function, or its old one with LC_LINE_REMOVED. Without both texts, a line moves
   as far as the start of its function did. */
uint32_t lc_line_now(lc_place_matcher *matcher, const lc_function *function, lc_string file, uint32_t line);
/* Its text is NULL if the line is not stored. */
lc_text lc_old_line(lc_place_matcher *matcher, lc_string file, uint32_t line);

#endif
