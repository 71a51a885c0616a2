/* Puts the hot instructions into the profile as text, so that they can be shown without the binary. */
#ifndef LC_RECORD_BUILD_STALLS_LISTING_H
#define LC_RECORD_BUILD_STALLS_LISTING_H

#include "record/build/stalls/hot_code.h"

/* Call it for each sample. If the spot has become hot enough, it adds its function, or if that is large, its loop or
   the code just around it. `start` is the function's address. */
void lc_list_if_hot(lc_hot_code *hot, lc_address_space *space, const lc_hot_spot *spot, uint64_t start);

#endif
