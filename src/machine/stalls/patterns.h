/* Reads the steps of one look ahead: how addresses move, how branches go, and what depends on what. */
#ifndef LC_MACHINE_STALLS_PATTERNS_H
#define LC_MACHINE_STALLS_PATTERNS_H

#include "machine/stalls/evidence.h"

/* Casts the look's votes on the loop and on its instructions. */
void lc_add_patterns(lc_function_evidence *function, lc_loop_number loop, const lc_lookahead *look,
                     lc_cache_sizes caches);

#endif
