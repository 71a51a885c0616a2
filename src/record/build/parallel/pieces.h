/* Divides the body of a fork-join call where its source text does: one OpenMP region may hold several loops, each even
   or uneven by itself, and blocks for one thread. All that is in none of those is one more piece. */
#ifndef LC_RECORD_BUILD_PARALLEL_PIECES_H
#define LC_RECORD_BUILD_PARALLEL_PIECES_H

#include "query/parallel/roles.h"
#include "record/build/stacks/runtime_calls.h"

typedef struct {
    uint32_t region;
    lc_string file;
    lc_sharing sharing;
} lc_region_piece;

/* Zeroed to start with. */
typedef struct {
    LC_ARRAY(uint32_t) of; /* by stack: a row of `all`, or 0 outside any region */
    LC_ARRAY(lc_region_piece) all;

    lc_map rows;              /* by region and line */
    lc_map sharings_by_frame; /* a row of `sharings`, plus one */
    LC_ARRAY(lc_sharing) sharings;
    lc_stripped_sources sources;
} lc_region_pieces;

/* Takes in the stacks that are new, which `roles` has already. */
void lc_region_pieces_update(lc_region_pieces *pieces, const lc_roles *roles, const lc_profile *profile);
/* The piece with all of a region that is in no other. */
uint32_t lc_rest_of_region(lc_region_pieces *pieces, const lc_roles *roles, const lc_profile *profile, uint32_t region);
void lc_region_pieces_free(lc_region_pieces *pieces);

#endif
