/* A profile's loops as nested ranges of lines. A frame belongs to the innermost loop whose lines hold it. */
#ifndef LC_QUERY_GROUPS_LOOP_NEST_H
#define LC_QUERY_GROUPS_LOOP_NEST_H

#include "model/profile.h"

typedef struct {
    lc_frame_id header;
    lc_string file;
    uint32_t first, last;
    uint32_t lanes;  /* or 0 if unknown */
    uint32_t parent; /* the row of the innermost other loop that holds its header, or 0 */
} lc_nested_loop;

/* One for each file and header, in that order. Row 0 is blank. Its owner frees the array. */
typedef LC_ARRAY(lc_nested_loop) lc_loop_nest;

lc_loop_nest lc_nest_loops(const lc_profile *profile);

/* Each of these gives NULL if there is no such loop. */
const lc_nested_loop *lc_loop_of_line(const lc_loop_nest *nest, lc_string file, uint32_t line);
const lc_nested_loop *lc_loop_starting_at(const lc_loop_nest *nest, lc_string file, uint32_t line);
const lc_nested_loop *lc_loop_of_frame(const lc_loop_nest *nest, const lc_profile *profile, lc_frame_id frame);
const lc_nested_loop *lc_outer_loop(const lc_loop_nest *nest, const lc_nested_loop *loop);

#endif
